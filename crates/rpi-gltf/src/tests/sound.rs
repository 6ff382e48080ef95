use glam::Mat4;

use super::*;

/// Where the vertices are at `time`, by what the model hands to the renderer.
fn corners(model: &mut Model, time: f32) -> Vec<Vec3> {
    let mut scene = rpi::Scene::default();
    // As if another skinned object came first.
    scene.joints.push([[f32::NAN; 4]; 4]);
    scene.time = time;
    model.draw(IDENTITY, &mut scene);
    let joints: Vec<_> = scene.joints.iter().map(Mat4::from_cols_array_2d).collect();
    let points = scene.objects.iter().flat_map(|object| {
        let primitive = model.primitives.iter().find(|each| each.model == object.model).unwrap();
        let transform = Mat4::from_cols_array_2d(&object.transform);
        let points =
            primitive.points(&[], object.first_joint.map(|first| &joints[first as usize..]));
        points.map(move |point| transform.transform_point3(point))
    });
    points.collect()
}

#[track_caller]
fn assert_near(found: &[Vec3], expected: &[[f32; 3]]) {
    let is_near = |(a, b): (&Vec3, &[f32; 3])| a.distance((*b).into()) < 1e-4;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
}

const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[test]
fn a_text_file_reads_its_buffer_from_a_file_or_a_data_uri() -> Result<()> {
    let embedded = "data:application/octet-stream;base64,\
        AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    let mut draft = Draft::triangle();
    for uri in ["my%20data.bin", ".\\my data.bin", embedded] {
        draft.json["buffers"][0]["uri"] = uri.into();
        let text = format!("\u{feff}{:#}", draft.json).replace('\n', "\r\n");
        let mut model = load(&[("a.gltf", text.as_bytes()), ("my data.bin", &draft.buffer)])?;
        assert_near(&corners(&mut model, 0.0), &TRIANGLE);
    }
    Ok(())
}

#[test]
fn nodes_compose_and_only_the_scenes_are_shown() -> Result<()> {
    let mut draft = Draft::triangle();
    draft.json["scenes"][0]["nodes"] = json!([2]);
    draft.json["nodes"] = json!([
        { "mesh": 0, "translation": [1, 0, 0], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2] },
        { "mesh": 0 },
        { "children": [0], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1] },
    ]);
    let mut model = draft.load()?;
    assert_near(&corners(&mut model, 0.0), &[[2.0, 0.0, 5.0], [2.0, 2.0, 5.0], [0.0, 0.0, 5.0]]);
    assert_near(&model.bounds()?.map(Vec3::from), &[[0.0, 0.0, 5.0], [2.0, 2.0, 5.0]]);
    Ok(())
}

#[test]
fn a_very_deep_hierarchy_needs_no_stack() -> Result<()> {
    let mut draft = Draft::triangle();
    let chain = (1..20_000).map(|next| json!({ "children": [next] }));
    draft.json["nodes"] = chain.chain([json!({ "mesh": 0 })]).collect();
    assert_near(&corners(&mut draft.load()?, 0.0), &TRIANGLE);
    Ok(())
}

#[test]
fn a_skin_follows_its_joints_and_not_its_own_node() -> Result<()> {
    let mut with_no_normals = Draft::full();
    with_no_normals.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    for draft in [Draft::full(), with_no_normals] {
        let mut model = draft.load()?;
        assert_near(&corners(&mut model, 0.0), &TRIANGLE);
        let (sine, cosine) = 22.5f32.to_radians().sin_cos();
        for time in [0.5, 2.5] {
            assert_near(
                &corners(&mut model, time),
                &[TRIANGLE[0], TRIANGLE[1], [-sine, cosine, 0.0]],
            );
        }
        assert!(model.bounds()?[0][0] < -0.95, "the bounds hold the whole animation");
    }
    Ok(())
}

#[test]
fn each_interpolation_gives_its_own_curve() -> Result<()> {
    let cases: [(_, &[f32], _); 3] = [
        ("STEP", &[1.0, 5.0], 1.0),
        ("LINEAR", &[1.0, 5.0], 2.0),
        // x = 1 + 4t + t^2 - t^3, whose slope is 4 at the first key and -4 at the second.
        ("CUBICSPLINE", &[9.0, 1.0, 4.0, -4.0, 5.0, 9.0], 3.125),
    ];
    for (interpolation, values, expected) in cases {
        let mut draft = Draft::triangle();
        let values: Vec<_> = values.iter().map(|&x| [x, 0.0, 0.0]).collect();
        let output = draft.floats("VEC3", &values);
        draft.json["animations"] =
            json!([draft.animation(0, "translation", interpolation, output)]);
        assert_near(&corners(&mut draft.load()?, 0.5)[..1], &[[expected, 0.0, 0.0]]);
    }
    Ok(())
}

#[test]
fn an_animation_is_chosen_by_name_or_number_and_the_first_is_the_default() -> Result<()> {
    let mut draft = Draft::triangle();
    draft.json["animations"] = json!([]);
    for (name, size) in [("Idle", 2.0), ("Walk", 3.0), ("Run", 4.0)] {
        let output = draft.floats("VEC3", &[[size; 3]; 2]);
        let mut animation = draft.animation(0, "scale", "STEP", output);
        animation["name"] = name.into();
        draft.push("animations", animation);
    }
    let mut model = draft.load()?;
    assert_eq!(model.bounds()?[1][0], 2.0);
    for (wanted, size) in [("run", 4.0), ("1", 3.0)] {
        model.play(wanted)?;
        assert_eq!(model.bounds()?[1][0], size);
    }
    model.stop();
    assert_eq!(model.bounds()?[1][0], 1.0);
    let refusal = model.play("Fly").unwrap_err().to_string();
    assert!(refusal.contains(r#"["Idle", "Walk", "Run"]"#), "{refusal}");
    Ok(())
}

#[test]
fn strips_and_fans_become_triangles_that_face_one_way() -> Result<()> {
    for (mode, order) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
        let mut draft = Draft::triangle();
        let positions = draft.floats("VEC3", &order.map(|corner| square[corner]));
        *draft.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": mode });
        let corners = corners(&mut draft.load()?, 0.0);
        let areas = corners.as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a));
        assert_near(&areas.collect::<Vec<_>>(), &[[0.0, 0.0, 1.0]; 2]);
    }
    Ok(())
}

#[test]
fn accessors_may_be_interleaved_normalised_and_sparse() -> Result<()> {
    let mut draft = Draft::triangle();
    let packed = draft.accessor("VEC2", 5120, 2, &[9, 127, 128, 9, 9, 0, 129, 9]);
    draft.json["bufferViews"][1]["byteStride"] = 4.into();
    draft.json["accessors"][packed]["byteOffset"] = 1.into();
    draft.json["accessors"][packed]["normalized"] = true.into();
    let places = json!({ "bufferView": draft.view(&[2, 0]), "componentType": 5123 });
    let values = json!({ "bufferView": 0, "byteOffset": 12 });
    let sparse = json!({ "count": 1, "indices": places, "values": values });
    let sparse = json!({ "componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse });
    let sparse = draft.push("accessors", sparse);

    let (document, index) = (draft.open(), |index| gltf::json::Index::new(index as u32));
    assert_eq!(document.floats(index(packed))?, [[1.0, -1.0], [0.0, -1.0]]);
    assert_eq!(document.floats(index(sparse))?, [[0.0; 3], [0.0; 3], [1.0, 0.0, 0.0]]);
    Ok(())
}

#[test]
fn what_the_specification_allows_is_read() -> Result<()> {
    let pointer = json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": {} } });
    let triangle = json!({ "attributes": { "POSITION": 0 } });
    for (object, field, value) in [
        ("", "extras", json!("hello")),
        ("/nodes/0", "extras", json!([1, 2])),
        ("/accessors/0", "count", json!(3.0)),
        ("", "scenes", json!([{ "nodes": [0] }, { "name": "Empty" }])),
        ("", "buffers", json!([{ "byteLength": 36 }, { "byteLength": 4 }])),
        (
            "",
            "animations",
            json!([{ "samplers": [], "channels": [{ "sampler": 0, "target": pointer }] }]),
        ),
        ("/meshes/0", "primitives", json!([{ "attributes": { "_OWN": 0 } }, triangle])),
    ] {
        let mut draft = Draft::triangle();
        draft.json.pointer_mut(object).unwrap()[field] = value;
        assert_near(&corners(&mut draft.load()?, 0.0), &TRIANGLE);
    }
    let mut empty =
        Model::from_bytes(br#"{ "asset": { "version": "2.0" } }"#, &mut Assets::default())?;
    assert_near(&corners(&mut empty, 0.0), &[]);
    Ok(())
}

#[test]
fn each_thing_that_is_not_drawn_is_named_once() -> Result<()> {
    let mut draft = Draft::full();
    assert_eq!(draft.load()?.warnings(), [""; 0]);
    draft.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_unlit"]);
    let sourceless = draft.push("textures", json!({}));
    draft.json["materials"][0]["occlusionTexture"] = json!({ "index": 0 });
    draft.json["materials"][0]["normalTexture"] = json!({ "index": sourceless, "texCoord": 1 });
    draft.json["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] = 0.into();
    draft.json["textures"][0]["sampler"] = 0.into();
    draft.json["samplers"] = json!([{ "minFilter": 9728 }]);
    draft.json["cameras"] = json!([{ "type": "perspective" }]);
    (draft.json["nodes"][1]["camera"], draft.json["nodes"][2]["camera"]) = (0.into(), 0.into());
    (0..9).for_each(|_| draft.add_light(json!({ "type": "point" }), json!([0, 0, 0])));

    let names = [
        "TANGENT",
        "cameras",
        "KHR_materials_sheen",
        "lights beyond",
        "minFilter",
        "occlusionTexture",
        "no PNG or JPEG",
        "normalTexture",
    ];
    let model = draft.load()?;
    let warnings = model.warnings();
    assert!(
        warnings.len() == names.len()
            && warnings.iter().zip(names).all(|(line, name)| line.contains(name)),
        "{warnings:#?}"
    );
    Ok(())
}

#[test]
fn a_light_follows_the_placements_scale_and_not_its_nodes() -> Result<()> {
    let mut draft = Draft::triangle();
    draft.add_light(json!({ "type": "point", "intensity": 5, "range": 3 }), json!([1, 0, 0]));
    draft.json["nodes"][1]["scale"] = json!([7, 7, 7]);
    let mut scene = rpi::Scene::default();
    draft.load()?.draw(Mat4::from_scale(Vec3::splat(2.0)).to_cols_array_2d(), &mut scene);
    assert_eq!(scene.lights, [rpi::PointLight::new([2.0, 0.0, 0.0], [20.0; 3], 6.0)]);
    Ok(())
}
