struct Block {
    model: mat4x4f,
    color: vec4f,
}

struct Scene {
    clip_from_world: array<mat4x4f, 2>,
    blocks: array<Block, 64>,
}

@group(0) @binding(0) var<uniform> scene: Scene;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

// 36 vertices make a cube: two triangles on each side of each axis.
@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @builtin(view_index) view: u32,
) -> Corner {
    let corner = index % 3u + index / 3u % 2u;
    let axis = index / 12u;
    var position: vec3f;
    position[axis] = f32(index / 6u % 2u);
    position[(axis + 1u) % 3u] = f32(corner % 2u);
    position[(axis + 2u) % 3u] = f32(corner / 2u);

    let block = scene.blocks[instance];
    let world = block.model * vec4f(position - 0.5, 1.0);
    let shade = 0.6 + 0.2 * f32(axis);
    return Corner(scene.clip_from_world[view] * world, vec4f(block.color.rgb * shade, 1.0));
}

// Linear light: the sRGB target encodes it.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.color;
}
