//! The desktop window through DXGI, as the screen shows it.

use std::ffi::c_char;
use std::process::Command;
use std::ptr::null;

use anyhow::Result;
use xr_lab::{Process, validation};

use crate::support::Program;

const WM_CLOSE: u32 = 0x10;
const SW_MINIMIZE: i32 = 6;
const SW_RESTORE: i32 = 9;
/// As GDI packs it.
const BLUE: u32 = 0xff_00_00;

#[link(name = "user32")]
unsafe extern "system" {
    fn FindWindowA(class: *const c_char, title: *const c_char) -> usize;
    safe fn GetClientRect(window: usize, rect: &mut [i32; 4]) -> i32;
    safe fn ClientToScreen(window: usize, point: &mut [i32; 2]) -> i32;
    safe fn MoveWindow(window: usize, x: i32, y: i32, width: i32, height: i32, repaint: i32)
    -> i32;
    safe fn ShowWindow(window: usize, how: i32) -> i32;
    fn PostMessageA(window: usize, message: u32, first: usize, second: isize) -> i32;
    safe fn GetDC(window: usize) -> usize;
    safe fn ReleaseDC(window: usize, context: usize) -> i32;
}

#[link(name = "gdi32")]
unsafe extern "system" {
    safe fn GetPixel(context: usize, x: i32, y: i32) -> u32;
}

/// The screen's pixels along the middle of the window.
fn horizon(window: usize) -> Vec<u32> {
    let (mut rect, mut corner) = ([0; 4], [0; 2]);
    GetClientRect(window, &mut rect);
    ClientToScreen(window, &mut corner);
    let screen = GetDC(0);
    let row =
        (0..rect[2]).map(|x| GetPixel(screen, corner[0] + x, corner[1] + rect[3] / 2)).collect();
    ReleaseDC(0, screen);
    row
}

/// Waits until each half of the window shows the cube in front of the head, and returns the width
/// that the two cover.
fn wait_for_both_eyes(
    cubes: &mut Process,
    window: usize,
    fits: impl Fn(usize) -> bool,
) -> Result<usize> {
    cubes.wait_until("a cube for each eye", |_| {
        let row = horizon(window);
        let (left, right) = row.split_at(row.len() / 2);
        let [left, right] = [left, right].map(|half| half.iter().filter(|&&it| it == BLUE).count());
        Ok((left > 0 && left.abs_diff(right) <= 2 && fits(left + right)).then_some(left + right))
    })
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_mirror_survives_resizing_and_minimising_under_wine() -> Result<()> {
    let program = Program::new()?;
    let flags = "--validate --render-scale 0.15 --report a.json";
    let mut cubes = program.spawn(Command::new(Program::PATH), flags)?;
    let window = cubes.wait_until("the window", |_| {
        // SAFETY: The title ends in a zero.
        Ok(Some(unsafe { FindWindowA(null(), c"cubes -xr=sim".as_ptr()) }).filter(|&it| it != 0))
    })?;

    MoveWindow(window, 0, 0, 640, 400, 1);
    let large = wait_for_both_eyes(&mut cubes, window, |_| true)?;
    ShowWindow(window, SW_MINIMIZE);
    ShowWindow(window, SW_RESTORE);
    MoveWindow(window, 0, 0, 320, 240, 1);
    wait_for_both_eyes(&mut cubes, window, |width| width < large * 3 / 4)?;

    // SAFETY: This message carries no pointer.
    unsafe { PostMessageA(window, WM_CLOSE, 0, 0) };
    validation::ensure_clean(&cubes.finish()?)?;
    assert_eq!(program.json("a.json")?["api"], "Direct3D 12");
    Ok(())
}
