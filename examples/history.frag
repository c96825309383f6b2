#version 130
uniform float newest;
out vec4 colour;

void main() {
  float history[40];
  for (int i = 0; i < 40; i++) history[i] = newest * float(i);
  for (int i = 39; i > 0; i--) history[i] = history[i - 1];
  colour = vec4(history[20]);
}
