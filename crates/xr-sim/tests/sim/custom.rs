//! An extension that the simulator does not know.

use std::ffi::c_void;
use std::ptr::{from_ref, null};

use xr_raw::{Client, Graphics, XrResult, call, layers, new, xr};
use xr_sim::{Headset, Loss, Place, Shape, Simulator};

use crate::{COLOR, expect_violation};

const EXTENSION: &str = "XR_EXAMPLE_bell";
const FUNCTION: &str = "xrRingEXAMPLE\0";
const LAYER: i32 = 1_999_000_000;
const TONE: i32 = 1_999_000_001;

type Ring = unsafe extern "system" fn(xr::Session, u32) -> XrResult;

/// Both an event and a structure to chain.
#[derive(Clone, Copy)]
#[repr(C)]
struct Tone {
    ty: xr::StructureType,
    next: *const c_void,
    hertz: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct BellLayer {
    header: xr::CompositionLayerBaseHeader,
    radius: f32,
}

fn kind(raw: i32) -> xr::StructureType {
    xr::StructureType::from_raw(raw)
}

fn tone(hertz: u32) -> Tone {
    Tone { ty: kind(TONE), next: null(), hertz }
}

fn bell(space: xr::Space) -> BellLayer {
    let layer_flags = xr::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA;
    let header =
        xr::CompositionLayerBaseHeader { ty: kind(LAYER), next: null(), layer_flags, space };
    BellLayer { header, radius: 0.25 }
}

extern "system" fn ring(session: xr::Session, hertz: u32) -> XrResult {
    let Some(sim) = Simulator::from_handle(session) else { return XrResult::ERROR_HANDLE_INVALID };
    // SAFETY: it is the structure of its type.
    unsafe { sim.push_event(tone(hertz)) };
    XrResult::SUCCESS
}

fn with_bell() -> Simulator {
    let sim = Simulator::without_gpu(Headset::quest2());
    // SAFETY: the signature and the sizes go with the name and the types.
    unsafe {
        let function = std::mem::transmute::<Ring, xr::pfn::VoidFunction>(ring);
        sim.add_function(EXTENSION, FUNCTION.trim_end_matches('\0'), function);
        sim.accept_structure(kind(LAYER), size_of::<BellLayer>());
        sim.accept_structure(kind(TONE), size_of::<Tone>());
    }
    sim
}

fn join(sim: &Simulator, extensions: &[&str]) -> Client {
    let mut client = Client::new(sim.entry_point());
    client.open(Graphics::MadeUp, extensions);
    client.start();
    client
}

#[test]
fn an_added_function_sends_its_event_on_each_instance_that_enabled_it() {
    let sim = with_bell();
    assert_eq!(
        join(&sim, &[]).function(FUNCTION).err(),
        Some(XrResult::ERROR_FUNCTION_UNSUPPORTED)
    );
    for hertz in [440, 880] {
        let mut client = join(&sim, &[EXTENSION]);
        assert_eq!(sim.session_handle(), Some(client.session));
        // SAFETY: the signature goes with the name, and the structure with the type.
        let heard = unsafe {
            let function = client.function(FUNCTION).unwrap();
            let ring = std::mem::transmute::<xr::pfn::VoidFunction, Ring>(function);
            assert_eq!(ring(client.session, hertz), XrResult::SUCCESS);
            client.poll();
            client.events.last().unwrap().read::<Tone>(kind(TONE))
        };
        assert_eq!(heard.unwrap().hertz, hertz);
        sim.kill_runtime(Loss::Sudden);
        sim.start_runtime();
    }
    sim.assert_no_violations();
}

#[test]
fn accepted_structures_are_kept_with_their_places_on_each_instance() {
    let sim = with_bell();
    for _ in 0..2 {
        let client = join(&sim, &[EXTENSION]);
        let chain = client.chain(COLOR, [8, 8]);
        client.with_image(chain, |_| {});
        let display_time = client.open_frame();
        let tones = [1, 2, 3, 4].map(tone);
        // An unknown structure comes first, and is skipped.
        let unknown = Tone { ty: kind(TONE + 1), next: from_ref(&tones[0]).cast(), hertz: 0 };
        let mut stereo = client.stereo(chain, display_time);
        stereo.views[1].next = from_ref(&tones[2]).cast();
        let (mut projection, mut bell) = (stereo.layer(), bell(client.stage));
        projection.next = from_ref(&tones[1]).cast();
        bell.header.next = from_ref(&tones[3]).cast();
        let layers: &[*const xr::CompositionLayerBaseHeader] = layers![projection, bell];
        let info = new!(FrameEndInfo {
            next: from_ref(&unknown).cast(),
            display_time,
            environment_blend_mode: xr::EnvironmentBlendMode::OPAQUE,
            layer_count: 2,
            layers: layers.as_ptr(),
        });
        assert_eq!(call!(client, EndFrame(client.session, &info)), XrResult::SUCCESS);

        let frame = sim.last_frame().unwrap();
        assert!(matches!(frame.layers[1].shape, Shape::Other { ty, .. } if ty == kind(LAYER)));
        assert!(frame.layers[1].blends_alpha);
        let (layer, chained): (Vec<_>, Vec<_>) =
            frame.structures.into_iter().partition(|it| it.ty == kind(LAYER));
        // SAFETY: each is read as the structure of its type.
        unsafe {
            assert_eq!(
                (layer[0].place, layer[0].read::<BellLayer>().radius),
                (Place::Layer(1), 0.25)
            );
            let found: Vec<_> =
                chained.iter().map(|it| (it.place, it.read::<Tone>().hertz)).collect();
            let on_view = Place::OnView { layer: 0, view: 1 };
            assert_eq!(
                found,
                [(Place::OnFrame, 1), (Place::OnLayer(0), 2), (on_view, 3), (Place::OnLayer(1), 4)]
            );
        }
        client.empty_frame();
        client.empty_frame();
        assert_eq!(sim.last_frame().unwrap().structures, []);
        sim.lose_instance(Loss::Sudden);
    }
    sim.assert_no_violations();
}

#[test]
fn a_layer_is_refused_unless_its_type_was_accepted_and_its_space_is_live() {
    let sim = with_bell();
    let client = join(&sim, &[EXTENSION]);
    let time = client.open_frame();
    let mut layer = bell(client.stage);
    layer.header.ty = kind(TONE + 1);
    assert_eq!(client.end_frame(time, layers![layer]), XrResult::ERROR_LAYER_INVALID);
    expect_violation(&sim, "accept_structure");

    let space = client.space(xr::ReferenceSpaceType::LOCAL).unwrap();
    call!(client, DestroySpace(space));
    assert_eq!(client.end_frame(time, layers![bell(space)]), XrResult::ERROR_HANDLE_INVALID);
    expect_violation(&sim, "not a live XrSpace");
    assert_eq!(client.end_frame(time, layers![bell(xr::Space::default())]), XrResult::SUCCESS);
}
