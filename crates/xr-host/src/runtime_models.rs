//! The runtime's models of controllers and hands, loaded as they come and drawn for the player.

use std::sync::Arc;

use anyhow::Result;
use glam::{Mat4, Vec3};
use rpi::{Assets, Material, Mesh, ModelId, Object, Scene, SkinWeights, Vertex};
use xr_interface::{
    DeviceModels, FrameState, Hand, HandJoint, HandMesh, ModelFile, Pending, Pose, SpaceId,
    XRModels,
};

#[derive(Debug)]
pub(crate) struct RuntimeModels {
    /// Each file that has been seen, and its model unless it could not be loaded.
    files: Vec<(Arc<ModelFile>, Option<rpi_gltf::Model>)>,
    coming: [Pending<HandMesh>; 2],
    hands: [Option<(ModelId, [Pose; HandJoint::COUNT])>; 2],
}

impl RuntimeModels {
    pub(crate) fn new(api: &dyn XRModels) -> Self {
        api.set_tracking(true);
        Self {
            files: Vec::new(),
            coming: Hand::BOTH.map(|hand| api.hand_mesh(hand)),
            hands: [None; 2],
        }
    }

    /// Loads what is new. The assets are copied only then.
    pub(crate) fn load(&mut self, frame: &FrameState, assets: &mut Arc<Assets>, skin: Material) {
        for device in frame.data::<DeviceModels>().into_iter().flat_map(|all| all.iter()) {
            match self.files.iter_mut().find(|(file, _)| is_same(file, &device.file)) {
                Some((file, _)) => file.clone_from(&device.file),
                None => {
                    let model =
                        rpi_gltf::Model::from_bytes(&device.file.gltf, Arc::make_mut(assets));
                    let model = model.inspect_err(|error| {
                        log::warn!("the runtime's model is not drawn: {error}")
                    });
                    let model = self.files.push_mut((device.file.clone(), model.ok()));
                    model.1.iter_mut().for_each(rpi_gltf::Model::stop);
                }
            }
        }
        for (hand, coming) in self.hands.iter_mut().zip(&mut self.coming) {
            if let Some(Ok(mesh)) = coming.take() {
                let model = skinned(&mesh).and_then(|it| Ok(Arc::make_mut(assets).add(it, skin)?));
                let model = model
                    .inspect_err(|error| log::warn!("the runtime's hand is not drawn: {error}"));
                *hand = model.ok().map(|model| (model, mesh.bind_poses));
            }
        }
    }

    /// Draws the device that a hand holds, and says whether there was one.
    pub(crate) fn draw_device(
        &mut self,
        frame: &FrameState,
        (hand, grip, space): (Hand, Pose, SpaceId),
        scene: &mut Scene,
    ) -> bool {
        let mut devices = frame.data::<DeviceModels>().into_iter().flat_map(|all| all.iter());
        let Some(device) = devices.find(|device| device.hand == Some(hand)) else { return false };
        let file = self.files.iter_mut().find(|(file, _)| Arc::ptr_eq(file, &device.file));
        let Some((_, Some(model))) = file else { return false };
        for (name, &pose) in device.file.nodes.iter().zip(&device.nodes) {
            model.place_node(name, pose);
        }
        let pose = device.location.filter(|it| it.is_valid()).map_or(grip, |it| it.pose);
        let objects = model.draw(scaled(pose, frame).to_cols_array_2d(), scene);
        objects.iter_mut().for_each(|object| object.attached_to = Some(space));
        true
    }

    /// Draws a hand, and says whether there was a mesh for it.
    pub(crate) fn draw_hand(&self, frame: &FrameState, hand: Hand, scene: &mut Scene) -> bool {
        let Some(((model, bind_poses), seen)) = self.hands[hand as usize].zip(frame.hand(hand))
        else {
            return false;
        };
        let object = scene.objects.push_mut(Object::new(model, Pose::IDENTITY.matrix()));
        object.first_joint = Some(scene.joints.len() as u32);
        scene.joints.extend(seen.joints.iter().zip(bind_poses).map(|(joint, bind)| {
            (scaled(joint.pose, frame) * Mat4::from_cols_array_2d(&bind.inverse().matrix()))
                .to_cols_array_2d()
        }));
        true
    }
}

/// Each session fetches its files anew, and a second copy would only fill the assets.
fn is_same(a: &Arc<ModelFile>, b: &Arc<ModelFile>) -> bool {
    Arc::ptr_eq(a, b) || Arc::strong_count(a) == 1 && a.gltf == b.gltf
}

/// From metres about a pose to the world.
fn scaled(pose: Pose, frame: &FrameState) -> Mat4 {
    Mat4::from_cols_array_2d(&pose.matrix()) * Mat4::from_scale(Vec3::splat(frame.origin.scale))
}

fn skinned(mesh: &HandMesh) -> Result<Mesh> {
    let vertices = mesh.vertices.iter().map(|it| Vertex::new(it.position, it.normal, it.uv));
    let skin =
        mesh.vertices.iter().map(|it| SkinWeights { joints: it.joints, weights: it.weights });
    Ok(Mesh::new(vertices.collect(), mesh.indices.clone())?.with_skin(skin.collect())?)
}
