// A puff, which thins toward the ground so that it is not cut off there, or a solid bit.

uniform sampler2D p3d_Texture0;

in vec4 color;
in vec2 texcoord;
in vec2 lie;
out vec4 fragment;

void main() {
    vec3 puff = texture(p3d_Texture0, texcoord).rgb;
    float cover = mix(puff.r, puff.b, lie.y) * clamp(2.5 * lie.x, 0.0, 1.0);
    fragment = vec4(color.rgb * (0.9 + 0.2 * puff.g), color.a * cover);
}
