// How far a particle has flown: the solution of v' = lift - drag v.
vec3 flown(vec3 velocity, float drag, float lift, float age) {
    drag = max(drag, 1e-3);
    vec3 terminal = vec3(0.0, 0.0, lift / drag);
    return (velocity - terminal) * (1.0 - exp(-drag * age)) / drag + terminal * age;
}
