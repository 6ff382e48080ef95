//! Models and pipelines that the user gives.

use std::io::Cursor;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xr_lab::picture::{self, Region, RgbaImage};

use crate::program::{draw_with, ensure_refused};

/// An upright square with no normals or indices, far from the origin and `size` along a side.
fn banner(size: f32) -> Value {
    let accessor = |offset: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": kind });
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1 });
    let cloth = json!({ "baseColorTexture": { "index": 0 }, "metallicFactor": 0 });
    json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0, "scale": [size, size, size], "translation": [9.0 * size, -7.0 * size, 0] }],
        "meshes": [{ "primitives": [{ "attributes": attributes, "mode": 6, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": cloth, "doubleSided": true }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "cloth.png" }],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2")],
        "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "buffers": [{ "uri": "corners.bin", "byteLength": 80 }],
    })
}

/// The left eye's picture of a banner whose cloth is magenta above and green below.
fn look_at(banner: &Value, flags: &str) -> Result<RgbaImage> {
    let positions = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0];
    let uvs = [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
    let corners: Vec<_> = positions.into_iter().chain(uvs).flat_map(f32::to_le_bytes).collect();
    let stripes = |_, y| image::Rgb(if y < 16 { [255u8, 0, 255] } else { [0, 255, 0] });
    let mut cloth = Cursor::new(Vec::new());
    image::RgbImage::from_fn(32, 32, stripes).write_to(&mut cloth, image::ImageFormat::Png)?;

    let text = banner.to_string();
    let files: [(_, &[u8]); 3] =
        [("a.gltf", text.as_bytes()), ("corners.bin", &corners), ("cloth.png", cloth.get_ref())];
    let [left, _] =
        picture::halves(&draw_with(&files, &format!("--model a.gltf {flags}"))?.picture);
    Ok(left)
}

fn stripes(eye: &RgbaImage) -> Result<[Region; 2]> {
    let magenta = picture::find(eye, |[r, g, b]| r > 200 && g < 110 && b > 180);
    let green = picture::find(eye, |[r, g, b]| r < 110 && g > 200 && b < 110);
    Ok([magenta.context("no magenta")?, green.context("no green")?])
}

#[test]
fn a_model_of_any_size_stands_in_view_with_its_texture_upright() -> Result<()> {
    for size in [0.001, 5000.0] {
        let eye = look_at(&banner(size), "")?;
        let [top, bottom] = stripes(&eye)?;
        assert!(top.pixels > 400 && bottom.pixels > 400 && top.centre[1] < bottom.centre[1]);
        assert!((top.centre[0] / eye.width() as f32 - 0.5).abs() < 0.15, "{:?}", top.centre);
    }
    Ok(())
}

#[test]
fn an_unlit_material_shows_its_transformed_texture_from_its_shaded_side() -> Result<()> {
    let mut banner = banner(1.0);
    banner["extensionsRequired"] = json!(["KHR_materials_unlit", "KHR_texture_transform"]);
    banner["nodes"][0]["rotation"] = json!([0, 0.6, 0, 0.8]);
    let material = &mut banner["materials"][0];
    material["extensions"] = json!({ "KHR_materials_unlit": {} });
    material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({ "KHR_texture_transform": { "offset": [0, 0.5] } });
    let [magenta, green] = stripes(&look_at(&banner, "")?)?;
    assert!(magenta.pixels > 300 && green.pixels > 300 && green.centre[1] < magenta.centre[1]);
    Ok(())
}

#[test]
fn the_floor_takes_a_models_shadow() -> Result<()> {
    let mut clear = banner(1.0);
    clear["materials"][0]["alphaMode"] = "MASK".into();
    clear["materials"][0]["alphaCutoff"] = 2.into();
    for flags in ["--pipeline desktop", "--pipeline mobile"] {
        let (with, without) = (look_at(&banner(1.0), flags)?, look_at(&clear, flags)?);
        // Shade is the same floor with less red, and the banner's own colours are far from grey.
        let is_shaded = |(with, without): &(&image::Rgba<u8>, &image::Rgba<u8>)| {
            with[0].abs_diff(with[1]) < 40 && with[0] < without[0].saturating_sub(30)
        };
        let shaded = with.pixels().zip(without.pixels()).filter(is_shaded).count();
        assert!(shaded > 200, "{flags}: {shaded} pixels are in shadow");
    }
    Ok(())
}

#[test]
fn a_bad_model_is_refused_with_its_cause() -> Result<()> {
    let mut compressed = banner(1.0);
    compressed["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    let (lonely, compressed) = (banner(1.0).to_string(), compressed.to_string());
    for (contents, cause) in [
        ("glTF\x02\0\0\0\x7f\0\0\0", "a.glb: the file is damaged or cut short"),
        ("{\n\"asset\": 3}", "at line 2"),
        (&lonely, "a.glb: buffer 0: \"corners.bin\""),
        (&compressed, "requires KHR_draco_mesh_compression"),
    ] {
        ensure_refused(&[("a.glb", contents.as_bytes())], "--model a.glb", cause)?;
    }
    ensure_refused(&[], "--model gone.glb", "gone.glb")?;
    ensure_refused(&[], "--objects 1000001", "0..=1000000")
}

#[test]
fn a_bad_pipeline_is_refused_with_its_cause() -> Result<()> {
    let unknown = "version = 1\n[[passes]]\nname = \"glow\"\ntype = \"BloomPass\"\n";
    for (contents, cause) in
        [(unknown, "BloomPass"), ("version = 2", "version"), ("[[", "a.toml:1")]
    {
        ensure_refused(&[("a.toml", contents.as_bytes())], "--pipeline a.toml", cause)?;
    }
    ensure_refused(&[], "--pipeline gone.toml", "gone.toml")
}
