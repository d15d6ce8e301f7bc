# Written by `python -m heel.evaluation.fitting`.
all:
  colour: {even: 0.615, growth: 0.03, slope: 20.307, usual: 0.865}
  osnet: {even: 0.655, growth: 0.026, slope: 42.296, usual: 0.878}
without:
  corridor:
    colour: {even: 0.611, growth: 0.032, slope: 19.439, usual: 0.87}
    osnet: {even: 0.652, growth: 0.029, slope: 42.484, usual: 0.886}
  mall:
    colour: {even: 0.644, growth: 0.03, slope: 21.447, usual: 0.868}
    osnet: {even: 0.655, growth: 0.029, slope: 39.838, usual: 0.869}
  pillar:
    colour: {even: 0.612, growth: 0.031, slope: 20.126, usual: 0.86}
    osnet: {even: 0.654, growth: 0.026, slope: 42.039, usual: 0.875}
  shaky:
    colour: {even: 0.612, growth: 0.031, slope: 20.255, usual: 0.862}
    osnet: {even: 0.655, growth: 0.026, slope: 41.88, usual: 0.879}
  square:
    colour: {even: 0.626, growth: 0.028, slope: 21.211, usual: 0.87}
    osnet: {even: 0.672, growth: 0.021, slope: 47.718, usual: 0.885}
  sunny:
    colour: {even: 0.605, growth: 0.03, slope: 20.405, usual: 0.852}
    osnet: {even: 0.651, growth: 0.027, slope: 39.992, usual: 0.875}
