//! The room's surfaces, and the simulator's picture of them.

use crate::support::*;
use xr_sim::{Furniture, Label, OriginChange};

fn track(rig: &Rig) -> Arc<dyn XRRoom> {
    let room = rig.xr.feature::<dyn XRRoom>().unwrap();
    room.set_tracking(true);
    room
}

fn surfaces(rig: &mut Rig) -> Vec<RoomSurface> {
    rig.run_until_frame().data::<Room>().into_iter().flat_map(Room::surfaces).collect()
}

fn wait_for(rig: &mut Rig, count: usize) -> Vec<RoomSurface> {
    rig.run_until(&format!("{count} surfaces are known"), |rig| surfaces(rig).len() == count);
    surfaces(rig)
}

fn table(surfaces: &[RoomSurface]) -> &RoomSurface {
    surfaces.iter().find(|it| it.label == SurfaceLabel::Table).unwrap()
}

fn changes(rig: &mut Rig) -> usize {
    rig.poll();
    rig.count_events(|it| matches!(it, Event::Feature(it) if it.get::<RoomChanged>().is_some()))
}

#[test]
fn surfaces_face_into_the_room_with_their_labels_and_outlines_in_world_units() {
    use SurfaceLabel::*;
    let mut rig = quest2().start();
    rig.xr.set_world_origin(WorldOrigin { pose: Pose::at([10.0, 0.0, 0.0]), scale: 2.0 }).unwrap();
    track(&rig);
    let all = wait_for(&mut rig, 8);
    let labels: Vec<_> = all.iter().map(|it| it.label).collect();
    assert_eq!(labels, [Floor, Ceiling, Wall, Wall, Wall, Wall, Table, Other]);
    for surface in &all {
        let [x, y, height] = surface.pose.inverse().transform_point([10.0, 3.0, 0.0]);
        assert!(height > 0.0, "{surface:?} faces away");
        assert_eq!(surface.contains([x, y]), !matches!(surface.label, Table | Other));
    }
    let table = table(&all);
    assert_near(table.pose.position, [10.0, 1.5, -2.4]);
    assert_near(table.size, [2.8, 1.6]);
    let corner = table.outline().next().unwrap();
    assert_near(table.pose.transform_point([corner[0], corner[1], 0.0]), [8.6, 1.5, -1.6]);
}

#[test]
fn surfaces_come_change_and_go_with_one_event_each_and_move_with_none() {
    let mut rig = quest2().start();
    track(&rig);
    let id = table(&wait_for(&mut rig, 8)).id;
    assert_eq!(changes(&mut rig), 1);

    rig.sim.move_origin(OriginChange::local(RoomPose::at([1.0, 1.6, 0.0])));
    rig.run_until("the recentring shows", |rig| {
        let frame = rig.frame();
        let all: Vec<_> = frame.data::<Room>().unwrap().surfaces().collect();
        // The head has not moved in the room, so neither may the table from it.
        let gap = table(&all).pose.position[0] - frame.views[0].pose.position[0];
        assert!(gap.abs() < 0.05, "{gap}");
        table(&all).pose.position[0] == -1.0
    });
    assert_eq!(changes(&mut rig), 1);

    let mut room = xr_sim::Room::furnished();
    room.furniture[0].size[0] = 2.0;
    rig.sim.set_room(&room);
    let all = surfaces(&mut rig);
    assert_eq!((table(&all).id, table(&all).size[0], changes(&mut rig)), (id, 2.0, 2));
    assert!(table(&all).contains([0.9, 0.0]));

    room.furniture.push(Furniture::new(Label::Table, [-1.0, 0.2, 1.0], [0.4; 3]));
    rig.sim.set_room(&room);
    wait_for(&mut rig, 9);
    room.furniture.clear();
    rig.sim.set_room(&room);
    wait_for(&mut rig, 6);
    assert_eq!(changes(&mut rig), 4);

    rig.sim.set_room_recognized(false);
    assert_eq!(surfaces(&mut rig).len(), 6, "paused surfaces keep their place");
}

#[test]
fn the_room_comes_once_it_is_allowed_comes_back_after_a_loss_and_goes_when_it_is_turned_off() {
    let mut rig = quest2().start();
    rig.sim.set_permitted(false);
    let room = track(&rig);
    rig.turns(100);
    assert_eq!((room.availability(), surfaces(&mut rig).len()), (Availability::Denied, 0));
    assert!(rig.sim.call_count(Call::CreateSpatialContextAsyncEXT) < 8, "it keeps asking");
    rig.sim.set_permitted(true);
    let id = table(&wait_for(&mut rig, 8)).id;
    assert_eq!(room.availability(), Availability::Available);

    rig.sim.lose_instance(Loss::Sudden);
    wait_for(&mut rig, 0);
    assert_ne!(table(&wait_for(&mut rig, 8)).id, id);

    room.set_tracking(false);
    assert!(rig.frame().data::<Room>().is_none());
    assert_eq!(rig.sim.call_count(Call::DestroySpatialContextEXT), 1);

    let mut rig = Setup::new(Headset::index()).start();
    let room = track(&rig);
    assert!(rig.frame().data::<Room>().is_none());
    assert_eq!(room.availability(), Availability::Unsupported);
}

#[test]
fn passthrough_shows_the_room_of_a_file_by_a_layer_and_by_a_blend_mode() {
    let text = "version = 1\nsize = [4, 3, 4]\n[[furniture]]\nposition = [0, 1.6, -1]\n\
                size = [0.2, 0.2, 0.2]\ncolor = [255, 0, 0]";
    for headset in [Headset::quest2(), Headset::quest3()] {
        let mut rig = Setup::new(headset).with_gpu().start();
        rig.sim.set_room(&xr_sim::Room::parse(text, "red.toml").unwrap());
        rig.renderer.color = [0.0; 4];
        rig.xr.set_passthrough(true);
        rig.turns(2);
        let picture = rig.sim.picture(1).unwrap();
        let [cube, wall] = [0.0, 0.3].map(|x| picture.color_toward([x, 1.6, -0.9]).unwrap());
        assert!(cube[0] > 200 && cube[1] == 0 && wall[1] > 150, "{cube:?}, {wall:?}");
    }
    let error = xr_sim::Room::parse(&text.replace("0.2]", "-1]"), "red.toml").unwrap_err();
    assert!(error.to_string().starts_with("red.toml:5: each side is above 0"), "{error}");
}
