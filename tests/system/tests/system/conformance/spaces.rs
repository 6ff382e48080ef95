use std::f32::consts::FRAC_1_SQRT_2;

use xr::ReferenceSpaceType as Kind;
use xr_raw::{XrResult, at, call, list, new, ok, xr};

use super::{Runtime, STEREO, User, millimetres};

on_both_runtimes!(
    spaces_are_offered_and_checked,
    offsets_compose_and_views_follow_the_head,
    many_spaces_are_located_like_one,
);

fn spaces_are_offered_and_checked(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let kinds = list!(client, EnumerateReferenceSpaces(client.session), Kind::VIEW);
    assert!([Kind::VIEW, Kind::LOCAL, Kind::STAGE].iter().all(|kind| kinds.contains(kind)));
    let all_zero = client.space_at(Kind::LOCAL, xr::Posef::default());
    runtime.refuses(all_zero, XrResult::ERROR_POSE_INVALID);
    let (stage, never) = (client.stage, xr::Time::from_nanos(0));
    let result = call!(client, LocateSpace(stage, stage, never, &mut new!(SpaceLocation)));
    runtime.refuses(result, XrResult::ERROR_TIME_INVALID);
}

fn offsets_compose_and_views_follow_the_head(runtime: &mut Runtime) {
    let client = runtime.focused(&[]);
    let ahead = client.space_at(Kind::VIEW, at([0.0, 0.0, -1.0])).unwrap();
    let left_turn = xr::Quaternionf { x: 0.0, y: FRAC_1_SQRT_2, z: 0.0, w: FRAC_1_SQRT_2 };
    let turned = xr::Posef { orientation: left_turn, ..at([1.0, 0.0, 0.0]) };
    let turned = client.space_at(Kind::STAGE, turned).unwrap();
    let user = User { head: [0.5, 1.25, -2.0], ..User::default() };
    let probe = |time| millimetres(client.locate(ahead, turned, time).pose);
    runtime.expect_after(user, &client, [3000, 1250, -500], probe);

    let (flags, [left, right]) = client.views(STEREO, client.stage, client.empty_frame());
    assert_eq!(flags.into_raw(), 0b1111);
    let [left, right] = [left.pose, right.pose].map(millimetres);
    assert!(left[0] < right[0] && (left[0] + right[0] - 1000).abs() <= 1, "{left:?} {right:?}");
    assert_eq!(left[1..], [1250, -2000]);
}

fn many_spaces_are_located_like_one(runtime: &mut Runtime) {
    let client = runtime.focused(&["XR_KHR_locate_spaces", "XR_EXT_local_floor"]);
    let spaces = [Kind::LOCAL, Kind::LOCAL_FLOOR].map(|kind| client.space(kind).unwrap());
    let (base_space, time) = (client.stage, client.empty_frame());
    let mut info =
        new!(SpacesLocateInfo { base_space, time, space_count: 2, spaces: spaces.as_ptr() });
    let mut found = [xr::SpaceLocationData::default(); 2];
    let mut out = new!(SpaceLocations { location_count: 2, locations: found.as_mut_ptr() });
    ok!(client, LocateSpacesKHR(client.session, &info, &mut out));
    let [local, floor] = found.map(|location| millimetres(location.pose));
    assert_eq!(
        [local, floor],
        spaces.map(|it| millimetres(client.locate(it, base_space, time).pose))
    );
    assert!(local[1] > 0 && floor == [local[0], 0, local[2]], "{local:?} {floor:?}");

    for count in [0, 1] {
        info.space_count = count;
        let result = call!(client, LocateSpacesKHR(client.session, &info, &mut out));
        runtime.refuses(result, XrResult::ERROR_VALIDATION_FAILURE);
    }
}
