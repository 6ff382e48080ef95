use xr_sim::{Format, Fov, Headset, HiddenArea, Mesh, Pose, View};

const SMALLEST: &str =
    "version = 1\nname = \"Mine\"\n\n[[views]]\nfov = [-45, 45, -40, 40]\nsize = [100, 80]\n";

#[test]
fn every_preset_loads_and_the_quest_2_is_as_published() {
    assert!(Headset::preset_names().all(|name| Headset::load(name).is_ok()));
    let quest = Headset::load("Quest2").unwrap();
    let published = [-1.279_942, 1.0, -1.191_754, 1.110_613];
    let tangents = quest.views[0].fov.tangents();
    assert!(tangents.iter().zip(published).all(|(ours, theirs)| (ours - theirs).abs() < 1e-5));
    assert_eq!(quest.views[1].fov.right, -quest.views[0].fov.left);
    assert!(
        !quest.extensions.iter().any(|name| name.contains("debug_utils") || name.contains("gaze"))
    );
    assert!(Headset::bare().extensions.iter().all(|name| name.contains("_enable")));
}

#[test]
fn a_file_reads_the_same_with_a_byte_order_mark_and_windows_line_ends() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, format!("\u{feff}{}", SMALLEST.replace('\n', "\r\n"))).unwrap();
    let headset = Headset::load(&path).unwrap();
    assert_eq!(headset, Headset::parse(SMALLEST, "clean").unwrap());
    assert_eq!(
        (headset.views[0].size, &headset.views[0].hidden),
        ([100, 80], &HiddenArea::Share(0.0))
    );

    std::fs::File::create(&path).unwrap().set_len(1 << 30).unwrap();
    assert!(Headset::load(&path).unwrap_err().to_string().contains("limit of 1 MiB"));
    assert!(Headset::load("quest9").unwrap_err().to_string().contains("quest2, quest3"));
}

#[test]
fn a_mistake_is_reported_with_its_line_and_cure() {
    let name = "name = \"Mine\"";
    for (from, to, expected) in [
        ("version = 1", "version = 2\nnovelty = true", "mine:1: this is version 2"),
        ("version = 1", "", "mine:1: the file must begin with `version = 1`"),
        ("size =", "sise =", "mine:6: unknown field `sise`, expected one of `fov`, `size`"),
        ("[100, 80]", "[100, 0]", "mine:6: `size` is a width and a height"),
        ("-45, 45", "45, -45", "mine:5: `fov` is [left, right, down, up]"),
        ("-45, 45", "nan, 45", "mine:5: `fov`"),
        ("80]", "80]\nhidden_share = 7.12", "mine:7: `hidden_share` is a fraction"),
        ("80]", "80]\nhidden_triangles = [[0, 0]]", "mine:7: `hidden_triangles` needs three"),
        (name, "name = \"\"\nrefresh_rates = []", "mine:3: `refresh_rates` needs"),
        (name, "name = \"\"\ntake_off = \"halt\"", "mine:3: unknown variant `halt`"),
        (
            name,
            "name = \"\"\nextensions = [\"XR_EXT_localfloor\"]",
            "nearest is `XR_EXT_local_floor`",
        ),
    ] {
        let error = Headset::parse(&SMALLEST.replace(from, to), "mine").unwrap_err().to_string();
        assert!(error.contains(expected), "{error:?} lacks {expected:?}");
    }
}

#[test]
fn every_preset_is_written_and_reads_back_equal() {
    for name in Headset::preset_names() {
        let headset = Headset::load(name).unwrap();
        assert_eq!(Headset::parse(&headset.to_toml().unwrap(), name).unwrap(), headset);
    }
}

#[test]
fn what_a_runtime_reports_is_written_with_what_is_not_simulated_as_comments() {
    let fov = Fov { left: -0.8121, right: 0.7033, down: -0.9007, up: 0.7719 };
    let mut view = View::new(Pose::at([-0.0315, 0.0, 0.001]).facing(0.1, 0.05), fov, [2000, 2100]);
    view.max_size = [32_768; 2];
    let vertices = vec![[-1.0, -1.0], [1e-9, -1.0], [-1.0, 0.3], [0.5, 0.5]];
    view.hidden = HiddenArea::Mesh(Mesh { vertices: vertices.clone(), indices: vec![2, 1, 0] });
    let mut headset = Headset::new("\"Odd\"\r\n[[views]] \\ \u{7f}'''", vec![view]);
    headset.refresh_rates = vec![89.91];
    headset.extensions = ["XR_KHR_vulkan_enable", "XR_NEW\nstage = false"].map(String::from).into();
    headset.color_formats = [43, 122].map(Format::from_vulkan).into();
    headset.depth_formats = [40, 1].map(Format::from_dxgi).into();
    headset.play_area = None;

    let text = headset.to_toml().unwrap();
    assert!(text.contains("# \"XR_NEW\\nstage = false\"") && text.contains("of pitch"), "{text}");
    let read = Headset::parse(&text, "written").unwrap();
    assert_eq!((&read.name, &read.refresh_rates[..]), (&headset.name, &[89.91][..]));
    assert_eq!(read.extensions, ["XR_KHR_vulkan_enable"]);
    assert_eq!(read.color_formats, [Format::Rgba8Srgb, Format::Unknown(122)]);
    assert_eq!((read.depth_formats, read.play_area), (vec![Format::D32Float], None));
    let View { pose, fov: read_fov, max_size, hidden, .. } = &read.views[0];
    assert!((read_fov.left - fov.left).abs() < 1e-6 && (read_fov.up - fov.up).abs() < 1e-6);
    assert!((pose.orientation[1] - 0.05_f32.sin()).abs() < 1e-6);
    assert_eq!((pose.position, *max_size), ([-0.0315, 0.0, 0.001], [16_384; 2]));
    let corners = vec![vertices[2], vertices[1], vertices[0]];
    assert_eq!(*hidden, HiddenArea::Mesh(Mesh { vertices: corners, indices: vec![0, 1, 2] }));

    headset.views[0].fov = Fov::default();
    assert!(headset.to_toml().unwrap_err().to_string().contains("`fov` is"));
}
