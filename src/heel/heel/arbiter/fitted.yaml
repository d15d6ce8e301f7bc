# Written by `python -m heel.evaluation.fitting`.
all:
  colour: {even: 0.616, growth: 0.03, slope: 20.433, usual: 0.864}
  osnet: {even: 0.577, growth: 0.033, slope: 31.751, usual: 0.866}
without:
  corridor:
    colour: {even: 0.612, growth: 0.032, slope: 19.577, usual: 0.87}
    osnet: {even: 0.571, growth: 0.036, slope: 32.162, usual: 0.874}
  mall:
    colour: {even: 0.644, growth: 0.03, slope: 21.413, usual: 0.868}
    osnet: {even: 0.57, growth: 0.037, slope: 29.922, usual: 0.853}
  pillar:
    colour: {even: 0.613, growth: 0.031, slope: 20.253, usual: 0.858}
    osnet: {even: 0.575, growth: 0.033, slope: 31.508, usual: 0.863}
  shaky:
    colour: {even: 0.612, growth: 0.031, slope: 20.38, usual: 0.862}
    osnet: {even: 0.576, growth: 0.033, slope: 31.441, usual: 0.867}
  square:
    colour: {even: 0.628, growth: 0.027, slope: 21.369, usual: 0.87}
    osnet: {even: 0.606, growth: 0.024, slope: 35.625, usual: 0.872}
  sunny:
    colour: {even: 0.606, growth: 0.03, slope: 20.556, usual: 0.851}
    osnet: {even: 0.572, growth: 0.033, slope: 30.002, usual: 0.863}
