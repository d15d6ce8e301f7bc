about: The paper's second run. The target turns left after 7 s, and right after 14 s.
world: {room: [-2, -8, 14, 9]}
target:
  speed_mps: 0.5
  bend_m: 1.2
  path: [[1.7, 0], [6.4, 0], [6.4, 4], [11, 4]]
linger_sec: 0
latency_sec: 0.1
camera: {rate_hz: 20}
# The paper's 24 and 10 frames, at its camera's 30 Hz.
set: {control.paper_period_frames: 16, arbiter.paper_period_frames: 7}
