//! `XR_EXT_spatial_plane_tracking`: the labelled faces of the room.

use glam::Vec3;
use xr::{
    SpatialComponentTypeEXT as Component, SpatialPlaneAlignmentEXT as Alignment,
    SpatialPlaneSemanticLabelEXT as XrLabel,
};

use super::spatial_entity::Kind;
use super::spatial_snapshot::{Answer, Seen, buffer_id};
use crate::api::prelude::*;
use crate::room::Face;
use crate::world::World;
use crate::{Label, Pose};

pub(super) const EXTENSION: Descriptor = Descriptor {
    needs: Some(Extension::SpatialEntity),
    ..Descriptor::new("XR_EXT_spatial_plane_tracking", 1)
};

pub(super) const KIND: Kind = Kind {
    extension: Extension::SpatialPlanes,
    capability: xr::SpatialCapabilityEXT::PLANE_TRACKING,
    configuration: xr::SpatialCapabilityConfigurationPlaneTrackingEXT::TYPE,
    components: |_| &COMPONENTS,
    start: |state| {
        if state.replay.is_none() {
            state.world.furnish();
        }
    },
    find: |world, _| planes(world).map(|(id, _)| id).collect(),
    see: |world, key| {
        let (_, face) = planes(world).find(|(id, _)| *id == key)?;
        Some(Seen { pose: face.pose, face: Some(face.clone()), persistence: None })
    },
    answer,
};

const COMPONENTS: [Component; 4] = [
    Component::BOUNDED_2D,
    Component::PLANE_ALIGNMENT,
    Component::PLANE_SEMANTIC_LABEL,
    Component::POLYGON_2D,
];

typed! {
    SpatialComponentBounded2DListEXT SpatialComponentPlaneAlignmentListEXT
    SpatialComponentPlaneSemanticLabelListEXT SpatialComponentPolygon2DListEXT
}

fn planes(world: &World) -> impl Iterator<Item = (u64, &Face)> {
    let faces = world.room.iter().flat_map(|faces| faces.0.iter());
    faces.filter_map(|face| Some((face.plane?.0, face)))
}

fn answer(answer: &mut Answer<'_>) -> Checked {
    answer.list(
        Component::BOUNDED_2D,
        |it: &xr::SpatialComponentBounded2DListEXT| (it.bound_count, it.bounds),
        |seen| {
            let [width, height] = seen.face.as_ref()?.size;
            let extents = xr::Extent2Df { width, height };
            Some(xr::SpatialBounded2DDataEXT { center: seen.pose.to_xr(), extents })
        },
    )?;
    answer.list(
        Component::PLANE_ALIGNMENT,
        |it: &xr::SpatialComponentPlaneAlignmentListEXT| {
            (it.plane_alignment_count, it.plane_alignments)
        },
        |seen| seen.face.as_ref().map(alignment),
    )?;
    answer.list(
        Component::PLANE_SEMANTIC_LABEL,
        |it: &xr::SpatialComponentPlaneSemanticLabelListEXT| {
            (it.semantic_label_count, it.semantic_labels)
        },
        |seen| Some(label(seen.face.as_ref()?.plane?.1)),
    )?;
    answer.list(
        Component::POLYGON_2D,
        |it: &xr::SpatialComponentPolygon2DListEXT| (it.polygon_count, it.polygons),
        |seen| {
            // The origin is the first corner, which shows up an application that takes it for the centre.
            let face = seen.face.as_ref()?;
            let [x, y] = *face.outline.first()?;
            let buffer_type = xr::SpatialBufferTypeEXT::VECTOR2F;
            Some(xr::SpatialPolygon2DDataEXT {
                origin: (seen.pose * Pose::at([x, y, 0.0])).to_xr(),
                vertex_buffer: xr::SpatialBufferEXT { buffer_id: buffer_id(face), buffer_type },
            })
        },
    )
}

fn alignment(face: &Face) -> Alignment {
    match (face.pose.rotation() * Vec3::Z).y {
        0.99.. => Alignment::HORIZONTAL_UPWARD,
        ..-0.99 => Alignment::HORIZONTAL_DOWNWARD,
        -0.1..0.1 => Alignment::VERTICAL,
        _ => Alignment::ARBITRARY,
    }
}

fn label(label: Label) -> XrLabel {
    match label {
        Label::Other => XrLabel::UNCATEGORIZED,
        Label::Floor => XrLabel::FLOOR,
        Label::Wall => XrLabel::WALL,
        Label::Ceiling => XrLabel::CEILING,
        Label::Table => XrLabel::TABLE,
    }
}
