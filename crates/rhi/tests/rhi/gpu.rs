//! A device under validation, and ways to draw and look.

use rhi::*;

pub(crate) const API: GraphicsApi =
    if cfg!(windows) { GraphicsApi::D3D12 } else { GraphicsApi::Vulkan };
pub(crate) const SIZE: u32 = 16;
pub(crate) const BLACK: [u8; 4] = [0, 0, 0, 255];
pub(crate) const RED: [u8; 4] = [255, 0, 0, 255];
pub(crate) const GREEN: [u8; 4] = [0, 255, 0, 255];
pub(crate) const BLUE: [u8; 4] = [0, 0, 255, 255];
pub(crate) const CLEAR: Load<[f32; 4]> = Load::Clear([0.0, 0.0, 0.0, 1.0]);

/// The vertex shader `cover`, whose three vertices fill the view at a depth of one half.
const COVER: &str = "
    struct Covered { @builtin(position) position: vec4f, @location(0) uv: vec2f }
    @vertex fn cover(@builtin(vertex_index) i: u32) -> Covered {
        let uv = vec2f(f32(i & 1) * 2, f32(i & 2));
        return Covered(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0.5, 1), uv);
    }";

pub(crate) struct Gpu {
    pub(crate) device: Device,
    pub(crate) encoder: Encoder,
}

#[track_caller]
pub(crate) fn with_gpu(test: impl FnOnce(&mut Gpu) -> Result<()>) {
    let (device, encoder) =
        open(&DeviceDescriptor::new("rhi tests", API).validation(true), None).unwrap();
    let validation = device.validation();
    assert!(validation.is_active(), "install the validation layer");
    assert!(!device.adapter_name().contains(char::is_control), "{device:?}");
    if let Err(error) = test(&mut Gpu { device, encoder }) {
        panic!("{error}");
    }
    assert_eq!(validation.messages(), [""; 0]);
}

pub(crate) fn rect(x: u32, y: u32, width: u32, height: u32) -> Rect {
    Rect { offset: [x, y], extent: [width, height] }
}

pub(crate) fn describe(format: Format, usage: ImageUsage) -> TextureDescriptor<'static> {
    TextureDescriptor::new("test texture", format, [SIZE; 2], usage)
}

pub(crate) fn clearing(target: &Texture) -> RenderPassDescriptor<'_> {
    RenderPassDescriptor::new("test pass").color(Attachment::new(target, CLEAR))
}

/// A pipeline of `cover` and the fragment shader `paint`.
pub(crate) fn painting<'a>(
    shader: &'a Shader,
    pass: &RenderPassDescriptor,
) -> RenderPipelineDescriptor<'a> {
    RenderPipelineDescriptor::new("test pipeline", shader, "cover", pass.layout()).fragment("paint")
}

impl Gpu {
    pub(crate) fn target(&self, layers: u32) -> Result<Texture> {
        let usage = ImageUsage::COLOR_TARGET | ImageUsage::COPY_SRC | ImageUsage::COPY_DST;
        self.device.create_texture(&describe(Format::Rgba8Unorm, usage).layers(layers))
    }

    pub(crate) fn shader(&self, wgsl: &str) -> Result<Shader> {
        self.device.create_shader("test.wgsl", &format!("{wgsl}\n{COVER}"))
    }

    pub(crate) fn read(&mut self, texture: &Texture, layer: u32) -> Result<Picture> {
        let readback = self.encoder.read_texture(Region::new(texture).layer(layer))?;
        let texels = self.encoder.wait_for(readback)?.as_chunks().0.to_vec();
        Ok(Picture { width: texture.extent()[0], texels })
    }

    /// Covers a new target with the fragment shader `paint`, given one bind group.
    pub(crate) fn paint(&mut self, wgsl: &str, bindings: &[Binding]) -> Result<Picture> {
        let (target, shader) = (self.target(1)?, self.shader(wgsl)?);
        let kinds: Vec<_> = bindings.iter().map(Binding::kind).collect();
        let groups = [&kinds[..]];
        let pipeline = painting(&shader, &clearing(&target)).groups(&groups);
        let pipeline = self.device.create_render_pipeline(&pipeline)?;
        let group = self.device.create_bind_group("test group", bindings)?;
        let mut pass = self.encoder.render_pass(&clearing(&target))?;
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.read(&target, 0)
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Picture {
    width: u32,
    pub(crate) texels: Vec<[u8; 4]>,
}

impl Picture {
    pub(crate) fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.texels[(y * self.width + x) as usize]
    }

    pub(crate) fn depth_at(&self, x: u32, y: u32) -> f32 {
        f32::from_le_bytes(self.at(x, y))
    }

    pub(crate) fn count(&self, color: [u8; 4]) -> u32 {
        self.texels.iter().filter(|&&texel| texel == color).count() as u32
    }

    /// The middle of the top left, top right, bottom left and bottom right quarters.
    pub(crate) fn quarters(&self) -> [[u8; 4]; 4] {
        [(1, 1), (3, 1), (1, 3), (3, 3)].map(|(x, y)| self.at(x * SIZE / 4, y * SIZE / 4))
    }
}

#[track_caller]
pub(crate) fn assert_near(actual: [u8; 4], expected: [u8; 4]) {
    let near = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2);
    assert!(near, "{actual:?} is not near {expected:?}");
}

#[track_caller]
pub(crate) fn assert_says<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
