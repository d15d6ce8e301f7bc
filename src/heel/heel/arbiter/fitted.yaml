# Written by `python -m heel.evaluation.fitting`.
all:
  colour: {even: 0.616, growth: 0.03, slope: 20.433, usual: 0.864}
  osnet: {even: 0.659, growth: 0.025, slope: 42.26, usual: 0.878}
without:
  corridor:
    colour: {even: 0.612, growth: 0.032, slope: 19.577, usual: 0.87}
    osnet: {even: 0.655, growth: 0.028, slope: 42.437, usual: 0.886}
  mall:
    colour: {even: 0.644, growth: 0.03, slope: 21.413, usual: 0.868}
    osnet: {even: 0.656, growth: 0.029, slope: 40.117, usual: 0.869}
  pillar:
    colour: {even: 0.613, growth: 0.031, slope: 20.253, usual: 0.858}
    osnet: {even: 0.657, growth: 0.025, slope: 42.006, usual: 0.875}
  shaky:
    colour: {even: 0.612, growth: 0.031, slope: 20.38, usual: 0.862}
    osnet: {even: 0.658, growth: 0.026, slope: 41.835, usual: 0.88}
  square:
    colour: {even: 0.628, growth: 0.027, slope: 21.369, usual: 0.87}
    osnet: {even: 0.679, growth: 0.019, slope: 47.493, usual: 0.884}
  sunny:
    colour: {even: 0.606, growth: 0.03, slope: 20.556, usual: 0.851}
    osnet: {even: 0.654, growth: 0.026, slope: 40.067, usual: 0.875}
