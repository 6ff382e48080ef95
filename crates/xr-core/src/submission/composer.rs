use super::{LayerTable, SubmittingSession};
use crate::{
    backend::{
        Composition, ImageKey, Layer, Projection, ProjectionView, ReleasedImages, SubImage, Surface,
    },
    features::Passthrough,
};
use arrayvec::ArrayVec;
use parking_lot::Mutex;
use xr_interface::{
    BegunFrame, Capabilities, ImageRole, LayerAnchor, LayerId, LayerPlacement, LayerShape,
    MAX_VIEWS, Pose, Result, Time, WorldOrigin,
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

    /// Ends a frame. While the runtime shows frames, what this one lacks comes from the last that
    /// had it: a frame without layers would be a black flash.
    pub(crate) fn submit_frame(
        &mut self,
        frame: &BegunFrame,
        is_seen: bool,
        table: &Mutex<LayerTable>,
    ) -> Result<()> {
        self.views.note_rects(frame);
        let time = frame.display_time;
        if self
            .replaced_views
            .as_ref()
            .is_some_and(|old| self.views.has_picture() || !old.can_show(time))
        {
            self.drop_replaced_views();
        }
        let with_optional = is_seen && self.backoff.allows_optional();
        let result = {
            let mut views = Views::new();
            let mut layers = Layers::new();
            let behind_views = if with_optional && (frame.see_through || !self.layers.is_empty()) {
                self.collect_optional(frame, &table.lock(), &mut layers)
            } else {
                0
            };
            let chains = self.replaced_views.as_ref().unwrap_or(&self.views);
            if is_seen && chains.can_show(time) {
                chains.collect(&mut views);
                // Depth is all or nothing.
                let has_depth = with_optional && views.iter().all(|view| view.depth.is_some());
                let range = frame.depth_range().filter(|_| has_depth);
                let projection = Projection {
                    views: &views,
                    depth_distances: range
                        .map(|range| range.distances().map(|units| units / frame.origin.scale)),
                    transparent: frame.see_through || behind_views > 0,
                    style: frame.data().copied().unwrap_or_default(),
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
    #[inline(never)]
    fn collect_optional<'a>(
        &'a self,
        frame: &BegunFrame,
        table: &LayerTable,
        layers: &mut Layers<'a>,
    ) -> usize {
        layers.extend(Passthrough::layer(frame));
        let is_behind =
            |layer: &Layer<'_>, order| !matches!(layer, Layer::Surface(it) if it.order > order);
        for surface in
            table.shown(frame.id).filter_map(|(id, placement)| self.surface(id, placement, frame))
        {
            layers.insert(
                layers.partition_point(|it| is_behind(it, surface.order)),
                Layer::Surface(surface),
            );
        }
        layers.truncate(self.factory.info.max_layers.saturating_sub(1));
        layers.partition_point(|layer| is_behind(layer, -1))
    }

    fn submit(&self, composition: &Composition<'_>) -> Result<()> {
        self.factory.queue.run(|| {
            self.environment.chain.iter().for_each(|chain| chain.take_back());
            self.factory.session.end_frame(composition)
        })
    }

    fn surface(
        &self,
        id: LayerId,
        placement: &LayerPlacement,
        frame: &BegunFrame,
    ) -> Option<Surface<'_>> {
        let whole = self.released(frame, ImageKey::Layer(id))?;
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
            id,
            eyes: placement.eyes,
            order: placement.order,
            image: SubImage { rect: placement.rect.unwrap_or(whole.rect), ..whole },
            shape,
            pose,
            head_locked: placement.anchor == LayerAnchor::Head,
            transparent: placement.transparent,
            style: placement.style,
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
                let chain = chains.released(role)?;
                let fills_image = matches!(role, ImageRole::MotionVectors | ImageRole::MotionDepth);
                let rect = if fills_image { chain.whole_image()?.rect } else { rect };
                Some(chain.sub_image(layer as u32, rect))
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
        LayerShape::Cube if offered.cube_layers => LayerShape::Cube,
        _ => return None,
    };
    Some((in_metres, Pose::IDENTITY))
}
