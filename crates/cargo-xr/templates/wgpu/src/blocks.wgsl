// xr-wgpu adds `XRVertex` and `xr_view`, which work with and without multiview.

@group(0) @binding(0) var<uniform> clip_from_world: array<mat4x4f, 4>;

struct Block {
    @location(0) position: vec3f,
    @location(1) size: vec3f,
    @location(2) color: vec3f,
    @location(3) rotation: vec4f,
}

struct Lit {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// Turns a vector on a face that looks along X into the same on a face that looks along `axis`.
fn on_axis(v: vec3f, axis: u32) -> vec3f {
    return select(select(v, v.zxy, axis == 1u), v.yzx, axis == 2u);
}

// A box needs no mesh: 36 vertices make two triangles on each of its faces.
@vertex
fn vertex(input: XRVertex, block: Block) -> Lit {
    let face = input.index / 6u;
    let corner = input.index % 3u + input.index / 3u % 2u;
    let on_x = vec3f(vec3u(face % 2u, corner % 2u, corner / 2u)) - 0.5;

    let world = block.position + rotate(block.rotation, on_axis(on_x, face / 2u) * block.size);
    let normal = rotate(block.rotation, on_axis(vec3f(2.0 * on_x.x, 0.0, 0.0), face / 2u));
    let light = 0.7 + 0.3 * dot(normal, vec3f(0.27, 0.8, 0.53));
    return Lit(clip_from_world[xr_view(input)] * vec4f(world, 1.0), block.color * light);
}

// Linear light: the sRGB target encodes it.
@fragment
fn fragment(lit: Lit) -> @location(0) vec4f {
    return vec4f(lit.color, 1.0);
}
