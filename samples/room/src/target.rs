//! The target: placing it, finding it again, and hitting it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rpi::{Emitter, Material, Mesh};
use xr_ecs::{WorldAnchor, prelude::*};
use xr_host::{BadInput, BaseScene, Game};
use xr_interface::{AnchorUuid, XRAnchors};

use crate::balls::{self, Ball};

const RADIUS: f32 = 0.08;
const START: [f32; 3] = [-0.25, 1.25, -0.6];
const SPARKS_PER_HIT: u32 = 30;

pub(crate) fn add(game: &mut Game, save: PathBuf) -> Result<()> {
    let model =
        game.add_model(Mesh::sphere(RADIUS)?, Material::new([0.02, 0.7, 0.05], 0.0, 0.3))?;
    let target = game.spawn(START, (model, Bounds::Sphere(RADIUS), Grabbable::default()));
    let mut saved = read(&save)
        .map_err(|error| BadInput::error(format_args!("{}: {error}", save.display())))?;
    if let Some(uuid) = saved {
        game.world.entity_mut(target).insert(WorldAnchor::load(uuid));
    }

    game.add_systems(move |mut interactions: MessageReader<Interaction>, mut to: Commands| {
        for interaction in interactions.read() {
            match interaction {
                Interaction::Grabbed { .. } => to.entity(target).remove::<WorldAnchor>(),
                Interaction::Released { .. } => to.entity(target).insert(WorldAnchor::here()),
                _ => continue,
            };
        }
    });
    game.add_systems(
        move |xr: Res<XRSystem>, anchors: Query<&WorldAnchor, Changed<WorldAnchor>>| {
            let Ok(anchor) = anchors.get(target) else { return };
            if let Some(error) = anchor.error() {
                log::warn!("the target's place is not kept: {error}");
            } else if let Some(new) = anchor.uuid().filter(|&uuid| saved != Some(uuid)) {
                if let Err(error) = write(&save, new) {
                    return log::warn!("cannot write {}: {error}", save.display());
                }
                // Only now that the new one is saved may the old one go.
                let anchors = xr.get().and_then(|xr| xr.feature::<dyn XRAnchors>());
                drop(anchors.zip(saved.replace(new)).map(|(anchors, old)| anchors.erase(old)));
            }
        },
    );

    let mut hits = 0;
    game.add_systems(
        move |poses: Query<&WorldPose>,
              balls: Query<(Entity, &WorldPose), With<Ball>>,
              (mut scene, mut to): (ResMut<BaseScene>, Commands)| {
            let Ok(centre) = poses.get(target).map(|pose| pose.position) else { return };
            for (ball, pose) in &balls {
                if pose.position.distance(centre) < RADIUS + balls::RADIUS {
                    to.entity(ball).despawn();
                    hits += 1;
                    scene.0.emitters = vec![Emitter::new(centre.into(), SPARKS_PER_HIT * hits)];
                }
            }
        },
    );
    Ok(())
}

fn read(path: &Path) -> Result<Option<AnchorUuid>> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => Ok(Some(text?.trim().parse()?)),
    }
}

fn write(path: &Path, uuid: AnchorUuid) -> std::io::Result<()> {
    let partial = path.with_added_extension("partial");
    std::fs::write(&partial, uuid.to_string())?;
    std::fs::rename(partial, path)
}
