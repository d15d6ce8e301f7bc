about: The paper's third run. The target walks an S for 23 s, and leaves the view at a bend.
world: {room: [-2, -8, 14, 9]}
target:
  speed_mps: 0.5
  bend_m: 0.5
  path: [[1.7, 0], [5, 0], [5, 1.0], [2.8, 1.0], [2.8, 2.0], [7.5, 2.0]]
linger_sec: 0
latency_sec: 0.1
camera: {rate_hz: 20}
# The paper's 24 and 10 frames, at its camera's 30 Hz.
set: {control.paper_period_frames: 16, arbiter.paper_period_frames: 7}
