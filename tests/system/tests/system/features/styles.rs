//! Fading and sharpening by the compositor.

use crate::support::*;

const QUAD: [f32; 3] = [0.0, 1.6, -2.0];
const BESIDE: [f32; 3] = [1.0, 1.6, -2.0];

fn colors(headset: Headset) -> ([[u8; 3]; 2], Vec<bool>, bool) {
    let mut rig = Setup::new(headset).with_gpu().start();
    let mut placement = LayerPlacement::new(LayerShape::Quad { size: [0.5; 2] }, Pose::at(QUAD));
    (placement.style.color_scale[3], placement.style.sharpen) = (0.5, true);
    let layer = rig.xr.create_layer(&LayerDescriptor::new([8, 8], placement)).unwrap();
    rig.renderer.layers.push((layer, [0.0, 1.0, 0.0, 1.0]));
    rig.renderer.color = [1.0, 0.0, 0.0, 1.0];
    rig.xr.set_view_style(LayerStyle::faded_to([0.0, 0.0, 1.0], 1.0)).unwrap();
    rig.turns(2);
    let picture = rig.sim.picture(0).unwrap();
    let sharpened = rig.sim.last_frame().unwrap().layers.iter().map(|it| it.sharpened).collect();
    let offered = rig.xr.system_info().unwrap().capabilities.layer_color;
    ([BESIDE, QUAD].map(|point| picture.color_toward(point).unwrap()), sharpened, offered)
}

#[test]
fn the_views_and_a_layer_each_take_their_own_style_where_the_runtime_can() {
    // Half of the light is 188 in sRGB.
    assert_eq!(colors(Headset::quest2()), ([[0, 0, 255], [0, 188, 188]], vec![false, true], true));
    assert_eq!(colors(Headset::index()), ([[255, 0, 0], [0, 255, 0]], vec![false; 2], false));
}

#[test]
fn a_colour_that_is_not_finite_is_refused() {
    let refusal = quest2().build().xr.set_view_style(LayerStyle::faded_to([0.0; 3], f32::NAN));
    assert_eq!(ResultCode::of(&refusal), ResultCode::InvalidArgument);
}
