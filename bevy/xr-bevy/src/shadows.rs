//! Directional shadows are culled and drawn for the first eye alone, and the others read its maps.
//!
//! Bevy gives every camera the same layers of one texture, and the first eye's cascades hold every
//! view (`EyeProjection::get_frustum_corners`).

use bevy::camera::primitives::CascadesFrusta;
use bevy::camera::visibility::CascadesVisibleEntities;
use bevy::light::{Cascades, SimulationLightSystems};
use bevy::pbr::ViewLightEntities;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::RenderGraphSystems;

use crate::turn::Turn;

pub(crate) fn plugin(app: &mut App) {
    use SimulationLightSystems::{
        CheckLightVisibility, UpdateDirectionalLightCascades, UpdateLightFrusta,
    };

    let before_culling = leave_out.after(UpdateDirectionalLightCascades).before(UpdateLightFrusta);
    app.add_systems(PostUpdate, (before_culling, share.after(CheckLightVisibility)));
    app.sub_app_mut(RenderApp).add_systems(RenderGraph, skip.before(RenderGraphSystems::Render));
}

fn leave_out(turn: Res<Turn>, mut lights: Query<&mut Cascades>) {
    for eye in turn.eyes.iter().skip(1) {
        lights.iter_mut().for_each(|mut light| _ = light.cascades.remove(eye));
    }
}

fn share(
    turn: Res<Turn>,
    mut lights: Query<(&mut Cascades, &mut CascadesFrusta, &mut CascadesVisibleEntities)>,
) {
    let Some((first, others)) = turn.eyes.split_first() else { return };
    for (mut cascades, mut frusta, mut casters) in &mut lights {
        for &eye in others {
            if let Some(shared) = cascades.cascades.get(first).cloned() {
                cascades.cascades.insert(eye, shared);
            }
            if let Some(shared) = frusta.frusta.get(first).cloned() {
                frusta.frusta.insert(eye, shared);
                casters.entities.insert(eye, Vec::new());
            }
        }
    }
}

/// Even with nothing to draw, a pass would clear the map.
fn skip(turn: Res<Turn>, mut views: Query<&mut ViewLightEntities>) {
    for &eye in turn.eyes.iter().skip(1) {
        if let Ok(mut view) = views.get_mut(eye) {
            view.lights.clear();
        }
    }
}
