// The sky's gradient, with the sun and its glare.

in vec3 ray;
out vec4 fragment;

void main() {
    vec3 direction = normalize(ray);
    float glare = 0.0012 / (1.0002 - dot(direction, toward_sun));
    fragment = vec4(for_display(sky_color(direction) + SUNLIGHT * glare), 1.0);
}
