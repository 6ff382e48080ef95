//! The simulated controller as a glTF file, and the simulated hand as a mesh.

use std::f32::consts::TAU;

use glam::Vec3;
use serde_json::json;

use crate::controller::Controller;
use crate::hand::{self, Joints};
use crate::{Button, Hand, Pose};

/// The nodes that move: a name, its button, its place, and how far a full press moves it.
pub(crate) const MOVING: [(&str, Button, [f32; 3], [f32; 3]); 2] = [
    ("trigger", Button::Trigger, [0.0, -0.028, -0.04], [0.0, 0.012, 0.0]),
    ("primary", Button::Primary, [0.0, 0.024, -0.04], [0.0, -0.006, 0.0]),
];

pub(crate) fn moving_poses(controller: &Controller) -> [Pose; MOVING.len()] {
    MOVING.map(|(_, button, place, travel)| {
        let pressed = controller.controls[button as usize].value;
        Pose::at((Vec3::from(place) + Vec3::from(travel) * pressed).into())
    })
}

/// An unlit blue handle about the grip, with a yellow cube of 16 mm for each of [`MOVING`].
pub(crate) fn controller() -> Vec<u8> {
    let corners = (0..8)
        .flat_map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -0.5f32 } else { 0.5 }));
    let faces =
        [[0u16, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let indices = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    let data: Vec<u8> =
        corners.flat_map(f32::to_le_bytes).chain(indices.flat_map(u16::to_le_bytes)).collect();
    let mesh = |material| json!({"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": material}]});
    let paint = |color: [f32; 4]| json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}});
    let mut nodes = vec![json!({"mesh": 0, "scale": [0.036, 0.036, 0.13]})];
    for (name, _, place, _) in MOVING {
        nodes.push(json!({"name": name, "translation": place, "children": [nodes.len() + 1]}));
        nodes.push(json!({"mesh": 1, "scale": [0.016, 0.016, 0.016]}));
    }
    let text = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{"nodes": [0, 1, 3]}],
        "nodes": nodes,
        "meshes": [mesh(0), mesh(1)],
        "materials": [paint([0.0, 0.05, 0.8, 1.0]), paint([1.0, 0.8, 0.0, 1.0])],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3",
             "min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]},
            {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
        "buffers": [{"byteLength": data.len()}],
    });
    let mut text = text.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let [total, text_size, data_size] = [28 + text.len() + data.len(), text.len(), data.len()]
        .map(|size| (size as u32).to_le_bytes());
    [b"glTF", &[2, 0, 0, 0], &total, &text_size, b"JSON", &text[..], &data_size, b"BIN\0", &data]
        .concat()
}

/// A tube for each finger, from the wrist to its tip, in which each ring follows one joint.
pub(crate) struct HandMesh {
    pub bind: Joints,
    /// Each with its position, its normal and its joint.
    pub vertices: Vec<(Vec3, Vec3, usize)>,
    pub indices: Vec<i16>,
}

impl HandMesh {
    const WRIST: usize = 1;
    const FINGERS: [std::ops::Range<usize>; 5] = [2..6, 6..11, 11..16, 16..21, 21..26];
    const SIDES: i16 = 8;

    pub(crate) fn new(hand: Hand) -> Self {
        let mut mesh =
            Self { bind: hand::joints(hand, [0.0; 5]), vertices: Vec::new(), indices: Vec::new() };
        for finger in Self::FINGERS {
            let tip = finger.end - 1;
            let rings = [Self::WRIST].into_iter().chain(finger).map(|joint| (joint, 1.0, 0.0));
            let rings =
                [(Self::WRIST, 0.0, 0.5)].into_iter().chain(rings).chain([(tip, 0.0, -1.0)]);
            for (ring, (joint, width, along)) in rings.enumerate() {
                let ((pose, radius), first) = (mesh.bind[joint], mesh.vertices.len() as i16);
                for side in 0..Self::SIDES {
                    let (y, x) = (f32::from(side) * TAU / f32::from(Self::SIDES)).sin_cos();
                    let out = pose.rotation() * Vec3::new(x * width, y * width, along);
                    mesh.vertices.push((pose.translation() + out * radius, out.normalize(), joint));
                    let [a, b] = [first + side, first + (side + 1) % Self::SIDES];
                    let [c, d] = [a - Self::SIDES, b - Self::SIDES];
                    mesh.indices.extend([a, b, d, a, d, c].iter().filter(|_| ring > 0));
                }
            }
        }
        mesh
    }

    pub(crate) fn parent(joint: usize) -> usize {
        let is_root = joint <= Self::WRIST || Self::FINGERS.iter().any(|it| it.start == joint);
        if is_root { Self::WRIST } else { joint - 1 }
    }
}
