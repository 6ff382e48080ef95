use super::{LayerTable, SubmittingSession, layers::LayerEntry};
use crate::{
    backend::{
        Composition, ImageKey, Layer, Projection, ProjectionView, ReleasedImages, SubImage, Surface,
    },
    features::Passthrough,
};
use arrayvec::ArrayVec;
use parking_lot::Mutex;
use xr_interface::{
    BegunFrame, Capabilities, ImageRole, LayerAnchor, LayerShape, MAX_VIEWS, Pose, Result, Time,
    WorldOrigin,
};

type Views<'a> = ArrayVec<ProjectionView<'a>, MAX_VIEWS>;
type Layers<'a> = ArrayVec<Layer<'a>, { Composition::MAX_LAYERS }>;

impl SubmittingSession {
    /// Ends a frame with nothing to show.
    pub(crate) fn submit_empty(&self, display_time: Time) -> Result<()> {
        let blend_mode = self.factory.info.blend_modes.first().copied().unwrap_or_default();
        self.submit(&Composition {
            display_time,
            blend_mode,
            layers: &[],
            frame: None,
            images: self,
        })
    }

    /// Ends a frame with whatever of it is complete.
    pub(crate) fn submit_frame(
        &mut self,
        frame: &BegunFrame,
        table: &Mutex<LayerTable>,
    ) -> Result<()> {
        let with_optional = frame.should_render && self.backoff.allows_optional();
        let result = {
            let mut views = Views::new();
            let mut layers = Layers::new();
            let behind_views = if with_optional {
                self.collect_optional(frame, &table.lock(), &mut layers)
            } else {
                0
            };
            if self.views.all_released() {
                self.collect_views(frame, &mut views);
                // Depth is all or nothing.
                let has_depth = with_optional && views.iter().all(|view| view.depth.is_some());
                let range = frame.depth_range().filter(|_| has_depth);
                let projection = Projection {
                    views: &views,
                    depth_distances: range
                        .map(|range| range.distances().map(|units| units / frame.origin.scale)),
                    transparent: frame.see_through || behind_views > 0,
                };
                layers.insert(behind_views, Layer::Projection(projection));
            }
            self.submit(&Composition {
                display_time: frame.display_time,
                blend_mode: frame.blend_mode,
                layers: &layers,
                frame: with_optional.then_some(frame),
                images: self,
            })
        };
        // Every such frame counts, since a feature may have added what the runtime refused.
        if with_optional {
            self.backoff.note(result.is_ok());
        }
        result
    }

    /// Adds as many of the other layers as there is room for, and says how many are behind the views.
    fn collect_optional<'a>(
        &'a self,
        frame: &BegunFrame,
        table: &LayerTable,
        layers: &mut Layers<'a>,
    ) -> usize {
        let surfaces = table.shown().filter_map(|entry| self.surface(entry, frame));
        let room = self.factory.info.max_layers.saturating_sub(1);
        let mut behind_views = 0;
        for layer in
            Passthrough::layer(frame).into_iter().chain(surfaces.map(Layer::Surface)).take(room)
        {
            behind_views +=
                usize::from(!matches!(layer, Layer::Surface(Surface { order: 0.., .. })));
            layers.push(layer);
        }
        behind_views
    }

    fn submit(&self, composition: &Composition<'_>) -> Result<()> {
        self.factory.queue.run(|| self.factory.session.end_frame(composition))
    }

    fn collect_views<'a>(&'a self, frame: &BegunFrame, views: &mut Views<'a>) {
        let mut drawn = frame.views.iter().zip(frame.view_rects());
        for (chains, group) in self.views.groups.iter().zip(&frame.groups) {
            for (layer, (view, &rect)) in (0..group.views.len() as u32).zip(&mut drawn) {
                views.push(ProjectionView {
                    pose: view.runtime_pose,
                    fov: view.fov,
                    color: chains.color.sub_image(layer, rect),
                    depth: chains
                        .released(ImageRole::Depth)
                        .map(|depth| depth.sub_image(layer, rect)),
                });
            }
        }
    }

    fn surface(&self, entry: &LayerEntry, frame: &BegunFrame) -> Option<Surface<'_>> {
        let placement = entry.descriptor.placement;
        let origin = frame.runtime_origin;
        let (shape, shift) =
            supported_shape(placement.shape, origin.scale, &self.factory.info.capabilities)?;
        let pose = match placement.anchor {
            LayerAnchor::World => origin.to_tracking(placement.pose),
            LayerAnchor::Head => {
                WorldOrigin { pose: Pose::IDENTITY, ..origin }.to_tracking(placement.pose)
            }
            LayerAnchor::Space(space) => {
                let anchor = Some(frame.space(space)).filter(|location| location.is_valid())?;
                origin.to_tracking(anchor.pose * placement.pose)
            }
            _ => return None,
        };
        let pose = Some(pose * shift).filter(|pose| pose.is_sound())?;
        Some(Surface {
            id: entry.id,
            order: placement.order,
            image: self.released(frame, ImageKey::Layer(entry.id))?,
            shape,
            pose,
            head_locked: placement.anchor == LayerAnchor::Head,
            transparent: placement.transparent,
        })
    }
}

impl ReleasedImages for SubmittingSession {
    fn released(&self, frame: &BegunFrame, key: ImageKey) -> Option<SubImage<'_>> {
        match key {
            ImageKey::Layer(layer) => {
                self.layers.iter().find(|(id, _)| *id == layer)?.1.whole_image()
            }
            ImageKey::View(view, role) => {
                let mut groups = self.views.groups.iter().zip(&frame.groups);
                let (chains, group) = groups.find(|(_, group)| group.views.contains(&view))?;
                let (layer, rect) = (view - group.views.start, *frame.view_rects().get(view)?);
                Some(chains.released(role)?.sub_image(layer as u32, rect))
            }
        }
    }
}

/// The shape in metres, or what stands in for it and where.
fn supported_shape(
    shape: LayerShape,
    scale: f32,
    offered: &Capabilities,
) -> Option<(LayerShape, Pose)> {
    let in_metres = match shape {
        LayerShape::Quad { size } => LayerShape::Quad { size: size.map(|length| length / scale) },
        LayerShape::Cylinder { radius, angle, height } if offered.cylinder_layers => {
            LayerShape::Cylinder { radius: radius / scale, angle, height: height / scale }
        }
        LayerShape::Cylinder { radius, angle, height } => {
            let quad = LayerShape::Quad { size: [radius * angle / scale, height / scale] };
            return Some((quad, Pose::at([0.0, 0.0, -radius / scale])));
        }
        LayerShape::Equirect { radius, horizontal_angle, vertical_angles }
            if offered.equirect_layers =>
        {
            LayerShape::Equirect { radius: radius / scale, horizontal_angle, vertical_angles }
        }
        _ => return None,
    };
    Some((in_metres, Pose::IDENTITY))
}
