//! The room's flat surfaces.
//!
//! <https://registry.khronos.org/OpenXR/specs/1.1/html/xrspec.html#XR_EXT_spatial_plane_tracking>

use super::spatial_entity::{Components, Snapshot, Spatial};
use crate::{Extension, RawEvent, RawSession, convert, enumerate, raw::Blank};
use openxr::sys::{
    self, SpatialComponentTypeEXT as Component, SpatialEntityTrackingStateEXT as State,
    SpatialPlaneSemanticLabelEXT as Label,
};
use std::{
    ffi::CStr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};
use xr_core::backend::{RoomService, RuntimeEvent, Services};
use xr_interface::{Pose, Result, RoomSurface, SurfaceId, SurfaceLabel, Time};

const CAPABILITY: sys::SpatialCapabilityEXT = sys::SpatialCapabilityEXT::PLANE_TRACKING;
const COMPONENTS: [Component; 3] =
    [Component::BOUNDED_2D, Component::PLANE_SEMANTIC_LABEL, Component::POLYGON_2D];
const LABELS: [(SurfaceLabel, Label); 4] = [
    (SurfaceLabel::Floor, Label::FLOOR),
    (SurfaceLabel::Wall, Label::WALL),
    (SurfaceLabel::Ceiling, Label::CEILING),
    (SurfaceLabel::Table, Label::TABLE),
];

/// The runtime's ids may come again in another session, and ours must not.
static LAST_ID: AtomicU64 = AtomicU64::new(0);

/// Holds whether the runtime has recommended looking for planes.
#[derive(Default)]
pub(super) struct SpatialPlanes(Arc<AtomicBool>);

// SAFETY: it chains nothing, and only its service keeps handles.
unsafe impl Extension for SpatialPlanes {
    fn names(&self) -> &[&'static CStr] {
        &[c"XR_EXT_future", c"XR_EXT_spatial_entity", c"XR_EXT_spatial_plane_tracking"]
    }

    fn services(&mut self, session: RawSession<'_>, out: &mut Services) -> Result<()> {
        let Some(spatial) = Spatial::new(session) else { return Ok(()) };
        // SAFETY: each is given with its own list, whose elements are plain numbers.
        let (bounds, labels, polygons) = unsafe {
            (
                Components::new(COMPONENTS[0], sys::SpatialComponentBounded2DListEXT::TYPE),
                Components::new(
                    COMPONENTS[1],
                    sys::SpatialComponentPlaneSemanticLabelListEXT::TYPE,
                ),
                Components::new(COMPONENTS[2], sys::SpatialComponentPolygon2DListEXT::TYPE),
            )
        };
        out.insert::<dyn RoomService>(Box::new(Planes {
            spatial,
            recommended: self.0.clone(),
            components: Vec::new(),
            context: None,
            future: None,
            planes: Vec::new(),
            entities: Vec::new(),
            bounds,
            labels,
            polygons,
        }));
        Ok(())
    }

    fn event(&mut self, event: &RawEvent<'_>) -> Option<RuntimeEvent> {
        if event.structure_type() == sys::EventDataSpatialDiscoveryRecommendedEXT::TYPE {
            self.0.store(true, Relaxed);
        }
        None
    }
}

struct Plane {
    id: sys::SpatialEntityIdEXT,
    entity: sys::SpatialEntityEXT,
    own_id: SurfaceId,
    /// As it was last tracked, with the buffer that its outline came from.
    known: Option<(RoomSurface, Option<sys::SpatialBufferIdEXT>)>,
}

struct Planes {
    spatial: Spatial,
    recommended: Arc<AtomicBool>,
    components: Vec<Component>,
    context: Option<sys::SpatialContextEXT>,
    /// That of the context, and then that of each discovery.
    future: Option<u64>,
    planes: Vec<Plane>,
    entities: Vec<sys::SpatialEntityEXT>,
    bounds: Components<sys::SpatialBounded2DDataEXT>,
    labels: Components<Label>,
    polygons: Components<sys::SpatialPolygon2DDataEXT>,
}

impl Planes {
    fn open(&mut self) -> Result<Option<sys::SpatialContextEXT>> {
        if self.components.is_empty() {
            self.components = self.spatial.components(("the room", CAPABILITY), &COMPONENTS)?;
        }
        if self.context.is_none() {
            let kind = (sys::SpatialCapabilityConfigurationPlaneTrackingEXT::TYPE, CAPABILITY);
            self.context =
                self.spatial.create_context(&mut self.future, kind, &self.components, None)?;
            self.recommended.store(true, Relaxed);
        }
        Ok(self.context)
    }

    fn discover(&mut self, context: sys::SpatialContextEXT, time: Time) -> Result<()> {
        let Some(snapshot) = self.spatial.discover(&mut self.future, context, None, time)? else {
            return Ok(());
        };
        self.bounds.read(&snapshot)?;
        for (id, state, _) in self.bounds.all() {
            if state != State::STOPPED && self.planes.iter().all(|plane| plane.id != id) {
                let entity = self.spatial.entity(context, id)?;
                let own_id = SurfaceId(LAST_ID.fetch_add(1, Relaxed) + 1);
                self.planes.push(Plane { id, entity, own_id, known: None });
            }
        }
        Ok(())
    }

    /// Runs on every frame, since no event says that a plane has moved or grown.
    fn update(&mut self, context: sys::SpatialContextEXT, time: Time) -> Result<()> {
        self.entities.clear();
        self.entities.extend(self.planes.iter().map(|plane| plane.entity));
        let snapshot = self.spatial.update(context, &self.entities, time)?;
        self.bounds.read(&snapshot)?;
        if self.components.contains(&Component::PLANE_SEMANTIC_LABEL) {
            self.labels.read(&snapshot)?;
        }
        if self.components.contains(&Component::POLYGON_2D) {
            self.polygons.read(&snapshot)?;
        }
        let has_stopped = |id| self.bounds.all().any(|it| (it.0, it.1) == (id, State::STOPPED));
        for plane in self.planes.extract_if(.., |plane| has_stopped(plane.id)) {
            self.spatial.destroy_entity(plane.entity);
        }
        for plane in &mut self.planes {
            let Some(bounds) = self.bounds.tracked(plane.id) else { continue };
            let (pose, size) =
                (convert::pose(bounds.center), [bounds.extents.width, bounds.extents.height]);
            if !(pose.is_sound() && size.iter().all(|side| side.is_finite() && *side > 0.0)) {
                continue;
            }
            let polygon = self.polygons.tracked(plane.id);
            let buffer = polygon.map(|polygon| polygon.vertex_buffer.buffer_id);
            if plane.known.as_ref().is_none_or(|(it, from)| (it.size, *from) != (size, buffer)) {
                let outline = outline(&self.spatial, &snapshot, polygon, pose, size)?;
                plane.known = Some((RoomSurface::new(plane.own_id, pose, size, outline), buffer));
            }
            if let Some((surface, _)) = &mut plane.known {
                let label =
                    self.labels.tracked(plane.id).and_then(|it| convert::from_xr(&LABELS, it));
                (surface.pose, surface.label) = (pose, label.unwrap_or_default());
            }
        }
        Ok(())
    }
}

impl RoomService for Planes {
    fn surfaces(&mut self, time: Time, surfaces: &mut Vec<RoomSurface>) -> Result<()> {
        let Some(context) = self.open()? else { return Ok(()) };
        if self.future.is_some() || self.recommended.swap(false, Relaxed) {
            self.discover(context, time).inspect_err(|_| self.recommended.store(true, Relaxed))?;
        }
        if !self.planes.is_empty() {
            self.update(context, time)?;
        }
        surfaces.extend(self.planes.iter().filter_map(|it| Some(it.known.as_ref()?.0.clone())));
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        // One that is still being made is left to the next start.
        let Some(context) = self.context.take() else { return Ok(()) };
        self.future = None;
        self.planes.clear();
        self.spatial.destroy_context(context)
    }
}

/// A plane's polygon about its centre, or its rectangle if it has no sound polygon.
fn outline(
    spatial: &Spatial,
    snapshot: &Snapshot<'_>,
    polygon: Option<sys::SpatialPolygon2DDataEXT>,
    centre: Pose,
    [width, height]: [f32; 2],
) -> Result<Arc<[[f32; 2]]>> {
    if let Some(polygon) = polygon {
        let buffer_id = polygon.vertex_buffer.buffer_id;
        let info = sys::SpatialBufferGetInfoEXT { buffer_id, ..Blank::blank() };
        // SAFETY: the snapshot is live, and `enumerate` passes a buffer of that capacity.
        let corners =
            enumerate("xrGetSpatialBufferVector2fEXT", Default::default(), |a, b, c| unsafe {
                (spatial.functions.get_spatial_buffer_vector2f)(snapshot.1, &info, a, b, c)
            })?;
        let to_centre = centre.inverse() * convert::pose(polygon.origin);
        let corners = corners.iter().map(|it| to_centre.transform_point([it.x, it.y, 0.0]));
        let corners: Arc<[_]> = corners.map(|[x, y, _]| [x, y]).collect();
        if corners.len() >= 3 && corners.as_flattened().iter().all(|it| it.is_finite()) {
            return Ok(corners);
        }
    }
    let signs = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    Ok(signs.map(|[x, y]| [x * width, y * height]).into())
}
