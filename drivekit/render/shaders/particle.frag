// A puff, which thins toward the ground so that it is not cut off there, or a solid bit.

uniform sampler2D p3d_Texture0;

in vec4 color;
in vec2 corner;
in vec2 lie;
out vec4 fragment;

void main() {
#ifdef FINE
    vec3 puff = texture(p3d_Texture0, 0.5 + 0.5 * corner).rgb;
    float cover = mix(puff.r, puff.b, lie.y);
    vec3 lit = color.rgb * (0.9 + 0.2 * puff.g);
#else
    // Reading a texture would double what a software renderer pays for each pixel.
    float depth = max(1.0 - dot(corner, corner), 0.0);
    float chip = step(abs(corner.x) + 1.3 * abs(corner.y), 1.0);
    float cover = mix(depth * depth, chip, lie.y);
    vec3 lit = color.rgb;
#endif
    fragment = vec4(lit, color.a * cover * clamp(2.5 * lie.x, 0.0, 1.0));
}
