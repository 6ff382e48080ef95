//! Keeps every asset's data in the main world, so that it can be sent to a new device.
//!
//! Bevy drops the data of an asset that is for the render world alone, its own tone mapping tables
//! among them. But XR needs a new device whenever a runtime starts, or starts again.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::storage::ShaderBuffer;

use crate::plugin::Stage;

pub(crate) fn plugin(app: &mut App) {
    let images = keep::<Image>(|image| &mut image.asset_usage);
    let meshes = keep::<Mesh>(|mesh| &mut mesh.asset_usage);
    let buffers = keep::<ShaderBuffer>(|buffer| &mut buffer.asset_usage);
    app.add_systems(Stage::Apply, (images, meshes, buffers));
}

fn keep<A: Asset>(
    usage: fn(&mut A) -> &mut RenderAssetUsages,
) -> impl FnMut(MessageReader<AssetEvent<A>>, ResMut<Assets<A>>) {
    move |mut events, mut assets| {
        for event in events.read() {
            if let AssetEvent::Added { id } | AssetEvent::Modified { id } = event
                && let Some(asset) = assets.get_mut_untracked(*id)
            {
                usage(asset).insert(RenderAssetUsages::MAIN_WORLD);
            }
        }
    }
}
