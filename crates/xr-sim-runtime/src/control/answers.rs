//! What the simulator saw, as JSON.

use std::fmt::Debug;

use serde_json::{Value, json};
use xr_sim::{Layer, Pose, Shape, Simulator};

fn name(value: impl Debug) -> String {
    format!("{value:?}").to_lowercase()
}

pub(super) fn session(sim: &Simulator) -> Option<String> {
    sim.session_state().map(name)
}

pub(super) fn status(sim: &Simulator) -> Value {
    json!({
        "session": session(sim),
        "frames_waited": sim.frames_waited(),
        "frames_ended": sim.frames_ended(),
        "time": sim.now(),
        "inputs_read": sim.inputs_read(),
        "faults_struck": sim.faults_struck(),
        "live_handles": sim.live_handles().total(),
        "extensions": sim.enabled_extensions(),
    })
}

pub(super) fn layers(sim: &Simulator) -> Value {
    sim.last_frame().iter().flat_map(|frame| &frame.layers).map(layer).collect()
}

fn layer(layer: &Layer) -> Value {
    let placed = |pose: Pose| {
        let in_room = layer.origin.map(|origin| origin * pose);
        json!(in_room.map(|it| json!({ "position": it.position, "orientation": it.orientation })))
    };
    match layer.shape {
        Shape::Projection(views) => {
            let views = views.iter().map(|view| {
                json!({ "pose": placed(view.pose), "pixels": view.image.size, "depth": view.depth.is_some() })
            });
            json!({ "shape": "projection", "views": views.collect::<Value>() })
        }
        Shape::Quad { pose, size, .. } => {
            json!({ "shape": "quad", "pose": placed(pose), "size": size })
        }
        Shape::Cylinder { pose, radius, .. } => {
            json!({ "shape": "cylinder", "pose": placed(pose), "radius": radius })
        }
        Shape::Equirect { pose, radius, .. } => {
            json!({ "shape": "equirect", "pose": placed(pose), "radius": radius })
        }
        Shape::Cube { pose, .. } => json!({ "shape": "cube", "pose": placed(pose) }),
        Shape::Passthrough { running, .. } => json!({ "shape": "passthrough", "running": running }),
        _ => json!({ "shape": "other" }),
    }
}

pub(super) fn haptics(sim: &Simulator) -> Value {
    let haptics = sim.take_haptics().into_iter().map(|it| {
        json!({
            "hand": name(it.hand),
            "amplitude": it.amplitude,
            "frequency": it.frequency,
            "duration": it.duration,
            "time": it.time,
            "stopped": it.stopped,
        })
    });
    haptics.collect()
}

pub(super) fn violations(sim: &Simulator) -> Value {
    let violations = sim.take_violations().into_iter().map(|it| {
        json!({
            "call": it.call.name(),
            "result": format!("XR_{:?}", it.result),
            "frame": it.frame,
            "explanation": it.explanation,
        })
    });
    violations.collect()
}
