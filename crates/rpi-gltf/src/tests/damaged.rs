use super::*;

#[track_caller]
fn assert_refused(outcome: Result<Model, Error>, cause: &str) {
    let message =
        format!("{:#}", outcome.err().unwrap_or_else(|| panic!("loaded despite: {cause}")));
    assert!(message.contains(cause), "{message:?} should say {cause:?}");
}

#[test]
fn each_kind_of_damage_is_refused_with_its_cause() {
    let primitive = "/meshes/0/primitives/0";
    let cases = [
        ("/asset", "version", json!("3.0"), "this is glTF 3.0"),
        ("/asset", "minVersion", json!("2.1"), "needs glTF 2.1"),
        ("", "extensionsRequired", json!(["KHR_draco_mesh_compression"]), "requires KHR_draco"),
        ("", "scene", json!(4), "scene 4 does not exist: the file has 1"),
        ("/scenes/0", "nodes", json!([1]), "nothing to draw"),
        ("/nodes/2", "children", json!([1]), "cycle"),
        ("/nodes/0", "children", json!([0]), "cycle"),
        ("/nodes/0", "children", json!([2]), "node 2 is a child of both"),
        ("/nodes/1", "matrix", json!(vec![3e38; 16]), "no finite place"),
        (primitive, "mode", json!(1), "two indices for each line"),
        (primitive, "targets", json!([{ "POSITION": 2 }]), "morph target 0: POSITION: accessor 2"),
        (
            "/nodes/1",
            "extensions",
            json!({ "KHR_lights_punctual": { "light": 3 } }),
            "light 3 does not exist",
        ),
        ("/textures/0", "sampler", json!(1), "sampler 1 does not exist"),
        ("/animations/0/channels/0/target", "path", json!("weights"), "channel 0"),
        (primitive, "mode", json!(9), "its mode is not one"),
        (primitive, "attributes", json!({ "POSITION": 99 }), "accessor 99 does not exist"),
        (primitive, "attributes", json!({}), "nothing to draw"),
        (primitive, "attributes", json!({ "POSITION": 2 }), "2 numbers, where 3 are needed"),
        ("/accessors/0", "count", json!(0), "its count is 0"),
        ("/accessors/0", "count", json!(4), "ends at byte 48, but buffer view 0 has 36"),
        ("/accessors/0", "count", json!(1u64 << 40), "must be 1 to 30000000"),
        ("/accessors/1", "count", json!(2), "2 NORMAL for 3 positions"),
        ("/accessors/5", "count", json!(2), "three indices for each triangle"),
        ("/accessors/5", "bufferView", json!(3), "the index 9 but only 3 vertices"),
        ("/accessors/5", "componentType", json!(5120), "(I8), which cannot be used"),
        ("/bufferViews/0", "byteStride", json!(4), "must be 12 to 252"),
        ("/bufferViews/0", "byteLength", json!(u64::MAX), "buffer view 0 ends at byte"),
        ("/buffers/0", "uri", json!("gone.bin"), "buffer 0: \"gone.bin\""),
        ("/buffers/0", "uri", json!("."), "not a file"),
        ("/buffers/0", "uri", json!("%ff"), "the uri \"%ff\""),
        ("/buffers/0", "uri", json!("C:\\model.bin"), "use a path relative to the model"),
        ("/buffers/0", "uri", json!("data:;base64,!"), "not base64"),
        ("/images/0", "bufferView", json!(0), "image 0: it is not a sound PNG or JPEG"),
        ("/skins/0", "joints", json!([1]), "uses joint 1 of a skin of 1"),
        ("/skins/0", "joints", json!([0, 1, 2]), "3 joints but 2 inverse bind matrices"),
        ("/animations/0/samplers/0", "interpolation", json!("CUBICSPLINE"), "need 6 values"),
    ];
    for (object, field, value, cause) in cases {
        let mut draft = Draft::full();
        draft.json.pointer_mut(object).unwrap()[field] = value;
        assert_refused(load(&[("a.glb", &draft.glb())]), cause);
    }

    let mut draft = Draft::triangle();
    draft.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_refused(draft.load(), "POSITION: accessor 0: element 0 holds NaN");
    assert_refused(load(&[("a.obj", b"v 0 0 0\n")]), "not a glTF 2.0 file");
}

#[test]
fn an_error_has_a_kind_and_leaves_the_assets_as_they_were() {
    let mut assets = Assets::default();
    let missing = Model::load("gone.glb", &mut assets).unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert!(missing.to_string().starts_with("gone.glb: "), "{missing}");
    for (object, field, value, kind) in [
        ("/skins/0", "joints", json!([1]), ErrorKind::Damaged),
        ("/asset", "version", json!("3.0"), ErrorKind::Unsupported),
        ("/buffers/0", "uri", json!("Cargo.toml"), ErrorKind::Unsupported),
        ("/accessors/0", "count", json!(1u64 << 40), ErrorKind::TooLarge),
    ] {
        let mut draft = Draft::full();
        draft.json.pointer_mut(object).unwrap()[field] = value;
        assert_eq!(Model::from_bytes(&draft.glb(), &mut assets).unwrap_err().kind(), kind);
    }
    assert_eq!(format!("{assets:?}"), format!("{:?}", Assets::default()));
}

#[test]
fn a_small_file_cannot_describe_a_vast_model() {
    let mut draft = Draft::triangle();
    draft.json["accessors"][0] =
        json!({ "componentType": 5126, "count": 29_999_997, "type": "MAT4" });
    draft.json["skins"] = json!([{ "joints": [0], "inverseBindMatrices": 0 }]);
    draft.json["nodes"][0]["skin"] = 0.into();
    assert_refused(draft.load(), "at most 1 GiB of decoded");

    let mut draft = Draft::triangle();
    draft.json["meshes"][0]["primitives"] = vec![draft.primitive().clone(); 400].into();
    draft.json["nodes"] = vec![json!({ "mesh": 0 }); 400].into();
    draft.json["scenes"][0]["nodes"] = (0..400).collect();
    assert_refused(draft.load(), "at most 100,000 placed primitives");

    let mut draft = Draft::full();
    draft.json["images"][0]["bufferView"] = draft.view(&png(20_000)).into();
    assert_refused(draft.load(), "it is 20000 x 1, and a side may be up to 16384");

    let endless = format!("{{\"nodes\":[{}", "{},".repeat(2_000_001));
    assert_refused(load(&[("a.gltf", endless.as_bytes())]), "at most 2,000,000 JSON values");
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    file.as_file().set_len((256 << 20) + 1)?;
    assert_refused(Model::load(file.path(), &mut Assets::default()), "at most 256 MiB");
    Ok(())
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let whole = Draft::triangle().glb();
    for length in 4..whole.len() {
        assert_refused(load(&[("a.glb", &whole[..length])]), "cut short");
    }
    let mut lying = whole;
    lying[8..12].fill(0);
    assert_refused(load(&[("a.glb", &lying)]), "its header says 0 bytes");
}

/// The JSON pointer of every value within `value`.
fn pointers(value: &Value, path: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => (0..).map(|index: u32| index.to_string()).zip(items).collect(),
        _ => Vec::new(),
    };
    let below = children.iter().flat_map(|(key, child)| pointers(child, &format!("{path}/{key}")));
    below.chain([path.to_owned()]).collect()
}

#[test]
fn no_wrong_value_anywhere_causes_a_panic() {
    let mut sound = Draft::full();
    sound.primitive()["targets"] = json!([{ "POSITION": 1 }]);
    let output = sound.floats("SCALAR", &[[0.5]; 2]);
    let morphing = sound.animation(0, "weights", "LINEAR", output);
    sound.json["animations"].as_array_mut().unwrap().insert(0, morphing);
    sound.add_light(
        json!({ "type": "spot", "range": 2, "spot": { "outerConeAngle": 1 } }),
        json!([0, 0, 1]),
    );
    let (mut tried, mut refused) = (0, 0);
    for pointer in pointers(&sound.json, "") {
        let wrong = match sound.json.pointer(&pointer).unwrap() {
            Value::Number(_) => json!([0, 1, 2, 5, 5126, u32::MAX, u64::MAX, null]),
            Value::String(_) => json!(["", "SCALAR", "MAT4", null]),
            _ => json!([[], {}, null]),
        };
        for value in wrong.as_array().unwrap() {
            let mut draft = sound.clone();
            *draft.json.pointer_mut(&pointer).unwrap() = value.clone();
            tried += 1;
            match draft.load() {
                Ok(mut model) => _ = model.draw(IDENTITY, &mut rpi::Scene::default()),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > tried / 3, "only {refused} of {tried} were refused");
}
