use crate::{PassRegistry, Pipeline};

const DESKTOP: &str = include_str!("../../pipelines/desktop.toml");

fn explain(text: &str) -> Result<String, String> {
    Pipeline::parse(text, "test.toml")
        .and_then(|pipeline| pipeline.explain(&PassRegistry::default()))
        .map_err(|error| {
            assert!(error.is_bad_file());
            error.to_string()
        })
}

/// The desktop pipeline with the first of some text replaced.
fn edited(from: &str, to: &str) -> String {
    assert!(DESKTOP.contains(from), "{from}");
    DESKTOP.replacen(from, to, 1)
}

#[test]
fn desktop_is_two_render_passes_a_view_with_its_copy_folded_away() {
    let expected = "\
frame: skinning
frame: particle_simulation
frame: shadows | shadow_map: clear, store
view: forward, sky, transparent, particles | hdr: clear, resolve | depth: clear, discard
view: tone_mapping, ui | eye: clear, store
";
    assert_eq!(explain(DESKTOP).unwrap(), expected);
}

#[test]
fn mobile_is_one_render_pass_a_view_that_loads_nothing() {
    let plan = Pipeline::mobile().explain(&PassRegistry::default()).unwrap();
    let views: Vec<_> = plan.lines().filter(|line| line.starts_with("view")).collect();
    let expected = "view: forward, sky, transparent, particles, ui | eye: clear, resolve | depth: clear, discard";
    assert_eq!(views, [expected]);
}

#[test]
fn order_follows_from_what_is_read_and_not_from_the_file() {
    let mut parts: Vec<_> = DESKTOP.split("[[passes]]").collect();
    // Skinning and shadows go to the end, and tone mapping before what it reads.
    for index in [1, 2] {
        let pass = parts.remove(index);
        parts.push(pass);
    }
    let tone_mapping = parts.iter().position(|part| part.contains("ToneMappingPass")).unwrap();
    let pass = parts.remove(tone_mapping);
    parts.insert(1, pass);

    let plan = explain(&parts.join("[[passes]]")).unwrap();
    let expected = explain(DESKTOP).unwrap().replace(
        "frame: skinning\nframe: particle_simulation",
        "frame: particle_simulation\nframe: skinning",
    );
    assert_eq!(plan, expected);
}

#[test]
fn a_copy_stays_when_it_converts() {
    let plan = explain(&edited("format = \"output\"", "format = \"rgba16f\"")).unwrap();
    assert!(plan.ends_with("ui | final: clear, store\nview: copy | eye: clear, store\n"), "{plan}");
}

#[test]
fn a_pass_that_nothing_reads_is_left_out() {
    let plan = explain(&DESKTOP.replace("shadow_map = \"shadow_map\", ", "")).unwrap();
    assert!(!plan.contains("shadow") && plan.contains("skinning"), "{plan}");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}", DESKTOP.replace('\n', "\r\n"));
    assert_eq!(explain(&saved), explain(DESKTOP));
}

#[test]
fn a_mistake_is_refused_with_its_line_and_its_cause() {
    let cases = [
        ("version = 1", "version = 2\nnews = 1", "this is version 2, and only 1 can be read"),
        ("\"SkyPass\"", "\"SkyPas\"", "unknown pass type `SkyPas`; did you mean `SkyPass`?"),
        ("\"SkyPass\"", "\"Bloom\"", "the choices are BeginXRViewPass, EndXRViewPass"),
        ("foveated = true", "fovea = true", "unknown field `fovea`"),
        ("name = \"sky\"", "name = \"\"", "`name` is empty"),
        ("name = \"sky\"", "name = \"forward\"", "two passes are called `forward`"),
        ("\"rgba16f\"", "\"rgb16f\"", "unknown format `rgb16f`; did you mean `rgba16f`?"),
        ("[2048, 2048]", "[0, 2048]", "needs a `size` of [width, height], each from 1 to 16384"),
        ("[2048, 2048]", "[8, 8, 8]", "needs a `size` of [width, height]"),
        ("source = \"hdr\"", "source = \"hdri\"", "unknown image `hdri`; did you mean `hdr`?"),
        ("source = \"hdr\"", "source = \"depth\"", "takes colour with no `size`"),
        ("source = \"hdr\"", "source = \"final\"", "reads `final`, which it also writes"),
        ("source = \"hdr\"", "source = \"eye\"", "reads `eye`, the swapchain image"),
        ("source = \"hdr\"", "src = \"hdr\"", "unknown ToneMappingPass input `src`"),
        (
            "{ particles = \"particles\"",
            "{ particles = \"sparks\"",
            "`sparks`, which no pass writes",
        ),
        (
            "depth = \"shadow_map\"",
            "depth = \"depth\"",
            "a `size`, since the pass runs once a frame",
        ),
        ("{ particles = \"particles\"", "{ particles = \"skinned\"", "skinned vertices and not"),
        ("color = \"hdr\"", "color = \"depth\"", "it must have a colour format"),
        ("output = \"particles\"", "output = \"skinned\"", "is the output of `skinning`"),
        ("foveated = true", "after = [\"sly\"]", "unknown pass `sly`"),
        ("foveated = true", "options = { shadow_filter = 9 }", "whole number from 1 to 8, not 9"),
        ("foveated = true", "options = { tone_map = 1 }", "`tone_map` is true or false, not 1"),
        ("foveated = true", "options = { tonemap = true }", "did you mean `tone_map`?"),
    ];
    for (from, to, cause) in cases {
        let line = DESKTOP[..DESKTOP.find(from).unwrap()].matches('\n').count() + 1;
        let error = explain(&edited(from, to)).unwrap_err();
        assert!(error.starts_with(&format!("test.toml:{line}: ")), "{to}: {error}");
        assert!(error.contains(cause), "{to}: {error}");
    }
}

#[test]
fn an_image_that_nobody_writes_is_refused() {
    let text = edited("source = \"hdr\"", "source = \"glow\"")
        .replace("[images]", "[images]\nglow = { format = \"rgba8\" }");
    assert!(explain(&text).unwrap_err().ends_with("reads `glow`, which no pass writes"));
}

#[test]
fn a_cycle_is_refused_link_by_link() {
    let error = explain(&edited("foveated = true", "after = [\"tone_mapping\"]")).unwrap_err();
    let cycle = "`tone_mapping` reads `hdr` from `forward`, which is `after` `tone_mapping`";
    let turned = "`forward` is `after` `tone_mapping`, which reads `hdr` from `forward`";
    assert!(error.ends_with(cycle) || error.ends_with(turned), "{error}");
}

#[test]
fn a_file_that_is_empty_incomplete_or_too_large_is_refused() {
    assert_eq!(explain("").unwrap_err(), "test.toml:1: start with `version = 1`");
    assert!(explain("version = 1").unwrap_err().ends_with("needs a pass of type BeginXRViewPass"));
    assert!(explain(&" ".repeat(1 << 20)).unwrap_err().ends_with("at most 256 KiB"));
    let many = format!("version = 1\n{}", "[[passes]]\ntype = \"UIPass\"\n".repeat(129));
    assert!(explain(&many).unwrap_err().ends_with("at most 128 passes"));
}
