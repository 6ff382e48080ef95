//! Passes that a user registers.

use crate::{
    gpu::{Gpu, settings},
    pictures::{assert_alike, toward},
    scenes::{CUBE_FACES, one_cube},
};
use rpi::{
    InputKind, Pass, PassContext, PassRegistry, PassType, Pipeline, PipelineCache, Renderer,
    Result, Scope, Work,
};

const PIPELINE: &str = r#"
version = 1
images.scene = { format = "rgba8" }
images.depth = { format = "depth32", multisampled = true }
passes = [
    { type = "BeginXRViewPass", color = "eye" },
    { type = "NegativePass", color = "eye", inputs.source = "scene", options.gain = 0.5 },
    { type = "CubePass", color = "scene", depth = "depth" },
    { type = "EndXRViewPass", color = "eye" },
]
"#;

const SHADER: &str = "
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return full_screen(index);
}
@fragment fn fragment(@builtin(position) at: vec4f, @builtin(view_index) view: u32) -> @location(0) vec4f {
    return vec4f(GAIN * (1.0 - textureLoad(source, vec2i(at.xy), i32(view), 0).rgb), 1.0);
}";

struct Negative(rhi::Shader, PipelineCache);

impl Pass for Negative {
    fn draw(&mut self, pass: &mut rhi::RenderPass<'_>, context: &PassContext<'_>) -> Result<()> {
        context.bind(pass, self.1.get(context, (), &context.pipeline(&self.0))?);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

#[test]
fn multisampled_images_are_kept_across_a_pass_that_splits_their_render_pass() {
    struct Interlude;
    impl Pass for Interlude {}

    let text = r#"
        version = 1
        images.depth = { format = "depth32", multisampled = true }
        passes = [
            { type = "BeginXRViewPass", color = "eye" },
            { type = "CubePass", color = "eye", depth = "depth" },
            { type = "Interlude", after = ["CubePass"] },
            { type = "SkyPass", color = "eye", depth = "depth", after = ["Interlude"] },
            { type = "EndXRViewPass", color = "eye" },
        ]"#;
    let mut registry = PassRegistry::default();
    registry.register(PassType::new("Interlude", Scope::View, Work::Compute, |_| Ok(Interlude)));
    let split = Pipeline::parse(text, "split.toml").unwrap();
    let expected = "\
view: CubePass | eye: clear, store | depth: clear, store
view: Interlude
view: SkyPass | eye: load, resolve | depth: load, discard
";
    assert_eq!(split.explain(&registry).unwrap(), expected);

    let joined = Pipeline::parse(&text.replace(r#", after = ["Interlude"]"#, ""), "joined.toml");
    let mut gpu = Gpu::new();
    let [split, joined] = [(split, 2), (joined.unwrap(), 1)].map(|(pipeline, render_passes)| {
        let mut renderer =
            Renderer::with_passes(&gpu.device, &pipeline, settings(|_| {}), &registry).unwrap();
        let picture = gpu.draw(&mut renderer, &one_cube());
        assert_eq!(gpu.encoder.counters().render_passes, render_passes);
        picture
    });
    assert_alike(&split, &joined, 0, 0.0);
}

#[test]
fn a_registered_pass_runs_after_what_it_reads_with_its_option() {
    let pipeline = Pipeline::parse(PIPELINE, "negative.toml").unwrap();
    let mut gpu = Gpu::new();
    let refusal = Renderer::new(&gpu.device, &pipeline, settings(|_| {})).err().unwrap();
    assert!(refusal.to_string().starts_with("negative.toml:7: unknown pass type `NegativePass`"));

    let negative = PassType::new("NegativePass", Scope::View, Work::Color, |setup| {
        Ok(Negative(setup.shader(SHADER)?, PipelineCache::default()))
    });
    let mut registry = PassRegistry::default();
    registry.register(negative.input("source", InputKind::ViewColor).number(
        "gain",
        1.0,
        0.0..=2.0,
    ));
    let mut renderer =
        Renderer::with_passes(&gpu.device, &pipeline, settings(|_| {}), &registry).unwrap();

    let [red, green, blue, _] = toward(&gpu.draw(&mut renderer, &one_cube()), CUBE_FACES[0].0);
    assert!(red.abs_diff(188) <= 1 && green == red && blue == 0, "{red} {green} {blue}");
    let order: Vec<_> = renderer.stats().passes.iter().map(|pass| pass.name.as_str()).collect();
    assert_eq!(order, ["BeginXRViewPass", "CubePass", "NegativePass", "EndXRViewPass"]);
}
