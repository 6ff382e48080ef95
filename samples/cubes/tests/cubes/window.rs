//! The desktop window on a virtual display, driven by real key and mouse events.

use anyhow::{Context, Result};
use xr_lab::picture::{self, Region, RgbaImage};
use xr_lab::{Display, Process, Window, validation};

use crate::support::Program;

const BLUE: [u8; 3] = [0, 0, 255];
/// The top of a hand's cube. The cube in front of the head never shows its own.
const GREEN: [u8; 3] = [0, 255, 0];
const SIZE: [u32; 2] = [640, 400];

struct Desk<'a> {
    display: &'a Display,
    window: Window<'a>,
    cubes: Process,
    program: Program,
}

impl<'a> Desk<'a> {
    fn open(display: &'a Display, flags: &str) -> Result<Self> {
        let program = Program::new()?;
        let flags = format!("--validate --render-scale 0.2 --msaa 1 {flags}");
        let cubes = program.spawn(display.command(Program::PATH), &flags)?;
        let window = display.window("^cubes")?;
        window.resize(SIZE[0], SIZE[1])?;
        Ok(Self { display, window, cubes, program })
    }

    fn send(&self, input: &str) -> Result<()> {
        self.display.xdotool(&Vec::from_iter(input.split(' '))).map(drop)
    }

    fn wait_to_see(&mut self, what: &str, test: impl Fn(&RgbaImage) -> bool) -> Result<RgbaImage> {
        self.cubes.wait_until(what, |_| {
            let screen = self.display.screenshot()?;
            let shown = image::imageops::crop_imm(&screen, 0, 0, SIZE[0], SIZE[1]).to_image();
            let name = format!("window-{}", what.replace(' ', "-"));
            picture::keep(&shown, &name)?;
            Ok(test(&shown).then_some(shown))
        })
    }

    fn finish(self) -> Result<Program> {
        validation::ensure_clean(&self.cubes.finish()?)?;
        Ok(self.program)
    }
}

fn find(picture: &RgbaImage, colour: [u8; 3]) -> Option<Region> {
    picture::find(picture, |pixel| pixel == colour)
}

/// How many cubes lie along the horizon: one for each view shown.
fn views(picture: &RgbaImage) -> usize {
    let row = (0..picture.width()).map(|x| picture[(x, picture.height() / 2)].0[..3] == BLUE);
    Vec::from_iter(row).windows(2).filter(|pair| pair[1] && !pair[0]).count()
}

/// Whether the window is filled to its sides, as only the flat view fills it.
fn is_flat(picture: &RgbaImage) -> bool {
    views(picture) == 1 && picture[(2, 2)].0[..3] != [0; 3]
}

fn has_text(picture: &RgbaImage) -> bool {
    picture::find(picture, |pixel| pixel.iter().all(|&channel| channel > 200)).is_some()
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn mouse_and_keyboard_move_the_simulated_user() -> Result<()> {
    let display = Display::start(1280, 720)?;
    let mut desk = Desk::open(&display, "")?;
    desk.wait_to_see("both eyes and the keys", |it| views(it) == 2 && has_text(it))?;
    desk.send("key F1 key v")?;
    let rest = desk.wait_to_see("one eye", |it| views(it) == 1 && !has_text(it))?;
    let rest = find(&rest, GREEN).context("no hands")?;

    desk.send("keydown space")?;
    let smaller = |hands: Region| hands.pixels < rest.pixels * 8 / 10;
    desk.wait_to_see("a squeezed hand", |it| find(it, GREEN).is_some_and(smaller))?;
    desk.send("keyup space mousemove 300 300 mousemove 300 299 mousemove 300 240")?;
    let higher = |hands: Region| !smaller(hands) && hands.centre[1] < rest.centre[1] - 10.0;
    desk.wait_to_see("a raised hand", |it| find(it, GREEN).is_some_and(higher))?;

    // Stepping back leaves the local space's cube, which then hides the smaller one in front.
    let horizon = |it: &RgbaImage| (0..it.width()).filter(|&x| it[(x, 200)].0[..3] == BLUE).count();
    desk.send("keydown s sleep 0.5 keyup s")?;
    let stepped = desk.wait_to_see("the local cube", |it| horizon(it) > 30)?;
    assert_eq!(views(&stepped), 1);
    desk.send("mousedown 3 mousemove 150 240 mouseup 3")?;
    desk.wait_to_see("the head turned away", |it| views(it) == 2)?;

    desk.send("key m")?;
    desk.finish().map(drop)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn the_window_takes_over_while_the_headset_is_off() -> Result<()> {
    // One stops the session, and the other only reports that nobody is there.
    for flags in ["--headset quest2", "--headset index --pipelined"] {
        let display = Display::start(1280, 720)?;
        let mut desk = Desk::open(&display, flags)?;
        for key in ["key h", "key x"] {
            desk.wait_to_see("the mirror", |it| views(it) == 2)?;
            desk.send(key)?;
            desk.wait_to_see("the flat view", is_flat)?;
            desk.send(key)?;
        }
        desk.wait_to_see("the mirror", |it| views(it) == 2)?;
        desk.window.close()?;
        desk.finish()?;
    }
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn xr_runs_to_its_end_behind_a_hidden_window() -> Result<()> {
    let display = Display::start(1280, 720)?;
    let mut desk = Desk::open(&display, "--frames 300 --report a.json")?;
    desk.wait_to_see("the mirror", |it| views(it) == 2)?;
    desk.window.hide()?;
    let report = desk.finish()?.json("a.json")?;
    assert_eq!([&report["frames"], &report["flat_frames"]], [300, 0]);
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn with_no_xr_the_window_is_the_flat_view_at_its_own_size() -> Result<()> {
    let display = Display::start(1280, 720)?;
    let mut desk = Desk::open(&display, "-xr=none --capture last.png")?;
    desk.wait_to_see("the flat view with no XR", is_flat)?;
    desk.send("key Escape")?;
    assert_eq!(desk.finish()?.picture("last.png")?.dimensions(), SIZE.into());
    Ok(())
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn a_window_that_is_destroyed_from_outside_ends_the_run_in_good_order() -> Result<()> {
    let display = Display::start(1280, 720)?;
    let mut desk = Desk::open(&display, "")?;
    desk.wait_to_see("the mirror", |it| views(it) == 2)?;
    desk.send("search --name ^cubes windowclose")?;
    desk.finish().map(drop)
}

#[test]
#[ignore = "needs the lab: cargo xtask test --all"]
fn without_the_keyboard_library_it_says_so_and_runs_with_no_window() -> Result<()> {
    let (display, program) = (Display::start(320, 200)?, Program::new()?);
    program.write("libxkbcommon-x11.so.0", "")?;
    program.write("libxkbcommon-x11.so", "")?;
    let mut command = display.command(Program::PATH);
    command.env("LD_LIBRARY_PATH", program.folder.path());
    let output = program.ends_with(0, command, "--frames 2 --render-scale 0.1")?;
    assert!(output.contains("running with no window: install libxkbcommon-x11"), "{output}");
    Ok(())
}
