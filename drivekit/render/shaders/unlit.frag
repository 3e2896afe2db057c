// Color times texture. With CUTOUT it gives a shadow the holes of an alpha mask.

uniform sampler2D p3d_TextureModulate;
#ifdef CUTOUT
uniform vec4 cutoff;
#endif

in vec4 color;
#ifdef PICTURE
noperspective
#endif
in vec2 texcoord;
out vec4 fragment;

void main() {
#if defined(PLAIN)
    fragment = color;
#elif defined(PICTURE)
    fragment = vec4(texture(p3d_TextureModulate, texcoord).rgb, 1.0);
#ifdef SRGB_TARGET
    fragment.rgb = from_display(fragment.rgb);
#endif
#else
    fragment = color * texture(p3d_TextureModulate, texcoord);
#endif
#ifdef CUTOUT
    if (fragment.a < cutoff.x) discard;
#endif
}
