// A streak that fades toward its tail.

in vec4 color;
in vec2 corner;
out vec4 fragment;

void main() {
    fragment = vec4(color.rgb, color.a * min(1.3 + corner.x, 1.0));
}
