//! A user's layers and structures in a frame.

use crate::support::*;
use openxr_common::{Compose, Extension, FrameBuilder, FramePoint, RawSession, sys};
use parking_lot::Mutex;
use std::{ffi::CStr, ptr};
use xr_core::backend::ImageKey;
use xr_sim::{Place, Shape};

type Script = Box<dyn FnMut(&mut FrameBuilder<'_>, sys::Space) + Send>;

/// An extension, and its composer, that do what the test last said.
#[derive(Clone, Default)]
struct Scripted(Arc<Mutex<Option<Script>>>, sys::Space);

// SAFETY: it chains nothing, and only its composer keeps a handle.
unsafe impl Extension for Scripted {
    fn names(&self) -> &[&'static CStr] {
        &[]
    }

    fn composer(&mut self, session: RawSession<'_>) -> Option<Box<dyn Compose>> {
        Some(Box::new(Self(self.0.clone(), session.base_space)))
    }
}

impl Compose for Scripted {
    fn compose(&mut self, frame: &mut FrameBuilder<'_>) {
        self.0.lock().iter_mut().for_each(|script| script(frame, self.1));
    }
}

impl Scripted {
    fn rig() -> (Rig, Self) {
        let scripted = Self::default();
        let shared = scripted.clone();
        let setup = quest2().with_every_image();
        (
            setup.build_with(|factory| factory.with_extension(move || shared.clone()), |xr| xr),
            scripted,
        )
    }

    fn set(&self, script: impl FnMut(&mut FrameBuilder<'_>, sys::Space) + Send + 'static) {
        *self.0.lock() = Some(Box::new(script));
    }
}

/// A layer of the engine's, which its width tells from the others.
fn engine_layer(rig: &mut Rig, width: f32, order: i32, visible: bool) -> LayerId {
    let mut placement = LayerPlacement::new(LayerShape::Quad { size: [width; 2] }, Pose::IDENTITY);
    (placement.order, placement.visible) = (order, visible);
    let layer = rig.xr.create_layer(&LayerDescriptor::new([8, 8], placement)).unwrap();
    rig.renderer.layers.push((layer, [1.0; 4]));
    layer
}

fn add_quad(
    frame: &mut FrameBuilder<'_>,
    space: sys::Space,
    picture: LayerId,
    width: f32,
    order: i32,
) -> bool {
    let quad = sys::CompositionLayerQuad {
        ty: sys::CompositionLayerQuad::TYPE,
        next: ptr::null(),
        layer_flags: Default::default(),
        space,
        eye_visibility: sys::EyeVisibility::BOTH,
        sub_image: frame.image(ImageKey::Layer(picture)).unwrap(),
        pose: sys::Posef::IDENTITY,
        size: sys::Extent2Df { width, height: 1.0 },
    };
    // SAFETY: it is a layer of this session. The simulator reports one with a bad space.
    unsafe { frame.add_layer(order, quad) }
}

fn shown(rig: &Rig) -> String {
    let name = |layer: &xr_sim::Layer| match layer.shape {
        Shape::Projection(_) if layer.blends_alpha => "blended".into(),
        Shape::Projection(_) => "views".into(),
        Shape::Quad { size, .. } => size[0].to_string(),
        _ => "cameras".to_owned(),
    };
    rig.sim.last_frame().unwrap().layers.iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn added_layers_take_their_order_among_the_engines_and_show_a_hidden_layers_picture() {
    let (mut rig, scripted) = Scripted::rig();
    let hidden = engine_layer(&mut rig, 9.0, 0, false);
    engine_layer(&mut rig, 1.0, 0, true);
    engine_layer(&mut rig, 3.0, 5, true);
    scripted.set(move |frame, space| assert!(add_quad(frame, space, hidden, 2.0, 0)));
    rig.start();
    assert_eq!(shown(&rig), "views 1 2 3");

    scripted.set(move |frame, space| assert!(add_quad(frame, space, hidden, 2.0, i32::MIN)));
    rig.frame();
    assert_eq!(shown(&rig), "2 blended 1 3");
    rig.xr.set_passthrough(true);
    rig.frame();
    assert_eq!(shown(&rig), "cameras 2 blended 1 3");
}

#[test]
fn no_more_is_added_than_the_runtime_and_the_arena_take() {
    for limit in [3, 64] {
        let (mut rig, scripted) = Scripted::rig();
        rig.sim.set_quirks(|quirks| quirks.max_layers = limit);
        let hidden = engine_layer(&mut rig, 9.0, 0, false);
        scripted.set(move |frame, space| {
            while add_quad(frame, space, hidden, 1.0, 0) {}
            // SAFETY: it is too large to be placed.
            assert!(!unsafe { frame.chain(FramePoint::Frame, [0u64; 2048]) });
        });
        rig.start();
        assert_eq!(rig.sim.last_frame().unwrap().layers.len(), limit.min(16) as usize);
    }
}

#[test]
fn a_structure_is_chained_to_each_point_that_the_frame_has_and_depth_stays() {
    type Tint = sys::CompositionLayerColorScaleBiasKHR;
    let (mut rig, scripted) = Scripted::rig();
    // SAFETY: that is the structure's size.
    unsafe { rig.sim.accept_structure(Tint::TYPE, size_of::<Tint>()) };
    rig.renderer.depth = Some((DepthRange::infinite_reversed(0.1), 0.05));
    let [layer, hidden] = [true, false].map(|visible| engine_layer(&mut rig, 1.0, 0, visible));
    scripted.set(move |frame, _| {
        use FramePoint::*;
        let chained =
            [Frame, Projection, View(1), Layer(layer), View(2), Layer(hidden)].map(|point| {
                let (color_scale, color_bias) = Default::default();
                // SAFETY: the simulator takes it anywhere.
                unsafe {
                    frame.chain(
                        point,
                        Tint { ty: Tint::TYPE, next: ptr::null(), color_scale, color_bias },
                    )
                }
            });
        assert_eq!(chained, [true, true, true, true, false, false]);
        let has_depth = |view| {
            frame.image(ImageKey::View(view, ImageRole::Depth)).map(|it| it.image_array_index)
        };
        assert_eq!([0, 1, 2].map(has_depth), [Some(0), Some(1), None]);
    });
    rig.start();
    let frame = rig.sim.last_frame().unwrap();
    for place in
        [Place::OnFrame, Place::OnLayer(0), Place::OnView { layer: 0, view: 1 }, Place::OnLayer(1)]
    {
        assert_eq!(frame.structures.iter().filter(|it| it.place == place).count(), 1, "{place:?}");
    }
    assert!(frame.views().iter().all(|view| view.depth.is_some()));
}

#[test]
fn a_layer_that_the_runtime_refuses_is_left_out_so_that_the_views_show() {
    let (mut rig, scripted) = Scripted::rig();
    let hidden = engine_layer(&mut rig, 9.0, 0, false);
    rig.start();
    scripted.set(move |frame, _| assert!(add_quad(frame, Default::default(), hidden, 1.0, 0)));
    let accepted = [(); 6].map(|()| rig.turn().is_some());
    assert_eq!(
        (accepted, shown(&rig).as_str()),
        ([false, false, false, true, true, true], "views")
    );
    assert_eq!(rig.sim.take_violations().len(), 3);
}
