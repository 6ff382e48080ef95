//! The loader, on small models that are made here.

mod damaged;
mod pictures;
mod sound;

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;

use anyhow::Result;
use glam::Vec3;
use rpi::Assets;
use serde_json::{Value, json};

use crate::{Error, ErrorKind, Model, document::Document};

const IDENTITY: xr_interface::Matrix = glam::Mat4::IDENTITY.to_cols_array_2d();

/// A model's JSON and its one buffer.
#[derive(Clone)]
struct Draft {
    json: Value,
    buffer: Vec<u8>,
}

impl Draft {
    /// One triangle with no normals, indices or material. Its corners are 0, X and Y.
    fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "buffers": [{ "byteLength": 0 }],
            "bufferViews": [],
            "accessors": [],
        });
        let mut draft = Self { json, buffer: Vec::new() };
        draft.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        draft
    }

    /// The triangle, indexed and textured. Its corner Y is on a joint that is at the origin and
    /// turns a quarter about Z in two seconds.
    fn full() -> Self {
        let mut draft = Self::triangle();
        let attributes = json!({
            "POSITION": 0,
            "NORMAL": draft.floats("VEC3", &[[0.0, 0.0, 1.0]; 3]),
            "TEXCOORD_0": draft.floats("VEC2", &[[0.5, 0.5]; 3]),
            "JOINTS_0": draft.bytes("VEC4", &[[0, 9, 9, 9], [0, 0, 0, 0], [1, 0, 0, 0]]),
            "WEIGHTS_0": draft.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 3]),
        });
        let indices = draft.bytes("SCALAR", &[[0], [1], [2]]);
        *draft.primitive() = json!({ "attributes": attributes, "indices": indices, "material": 0 });
        draft.json["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
        draft.json["textures"] = json!([{ "source": 0 }]);
        draft.json["images"] = json!([{ "bufferView": draft.view(&png(2)) }]);

        draft.json["scenes"][0]["nodes"] = json!([0, 1]);
        draft.json["nodes"] = json!([
            { "mesh": 0, "skin": 0, "translation": [50, 50, 50] },
            { "children": [2], "translation": [0, 0, 3] },
            {},
        ]);
        let bind = [glam::Mat4::from_translation(Vec3::Z * -3.0).to_cols_array(); 2];
        draft.json["skins"] =
            json!([{ "joints": [1, 2], "inverseBindMatrices": draft.floats("MAT4", &bind) }]);
        let turn = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]];
        let output = draft.floats("VEC4", &turn);
        draft.json["animations"] = json!([draft.animation(2, "rotation", "LINEAR", output)]);
        draft
    }

    /// One with keys at 0 and 2 seconds.
    fn animation(&mut self, node: usize, path: &str, interpolation: &str, output: usize) -> Value {
        let input = self.floats("SCALAR", &[[0.0], [2.0]]);
        json!({
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        })
    }

    fn add_light(&mut self, light: Value, translation: Value) {
        self.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
        self.json["extensionsRequired"] = json!(["KHR_lights_punctual"]);
        let extensions = json!({ "KHR_lights_punctual": { "light": 0 } });
        let node =
            self.push("nodes", json!({ "translation": translation, "extensions": extensions }));
        self.json["scenes"][0]["nodes"].as_array_mut().unwrap().push(node.into());
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.buffer.len().into();
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let accessor =
            json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
        self.push("accessors", accessor)
    }

    fn floats<const N: usize>(&mut self, kind: &str, elements: &[[f32; N]]) -> usize {
        let bytes: Vec<_> = elements.iter().flatten().flat_map(|x| x.to_le_bytes()).collect();
        self.accessor(kind, 5126, elements.len(), &bytes)
    }

    fn bytes<const N: usize>(&mut self, kind: &str, elements: &[[u8; N]]) -> usize {
        self.accessor(kind, 5121, elements.len(), elements.as_flattened())
    }

    fn glb(&self) -> Vec<u8> {
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) = (self.json.to_string().into_bytes(), self.buffer.clone());
        gltf::Glb { header, json: json.into(), bin: Some(bin.into()) }.to_vec().unwrap()
    }

    fn load(&self) -> Result<Model, Error> {
        measured(Model::from_bytes(&self.glb(), &mut Assets::default())?)
    }

    fn open(&self) -> Document {
        Document::from_bytes(&self.glb()).unwrap()
    }
}

/// Writes the files into a folder, and loads and measures the first.
fn load(files: &[(&str, &[u8])]) -> Result<Model, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    measured(Model::load(folder.path().join(files[0].0), &mut Assets::default())?)
}

fn measured(mut model: Model) -> Result<Model, Error> {
    model.bounds().map(|_| model)
}

fn png(width: u32) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::GrayImage::new(width, 1).write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}
