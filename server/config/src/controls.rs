//! How keys, buttons, axes and sticks are spelt in `[input]`.

use std::ops::Range;

/// The names that also follow `keyboard:`.
const KEYS: &str = "space enter escape tab backspace up down left right shift ctrl alt meta \
    a b c d e f g h i j k l m n o p q r s t u v w x y z key_0 key_1 key_2 key_3 key_4 key_5 key_6 key_7 key_8 key_9 \
    f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 insert delete home end page_up page_down \
    apostrophe comma minus period slash semicolon equal left_bracket backslash right_bracket grave_accent \
    left_shift left_control left_alt left_super right_shift right_control right_alt right_super \
    caps_lock scroll_lock num_lock print_screen pause menu \
    kp_0 kp_1 kp_2 kp_3 kp_4 kp_5 kp_6 kp_7 kp_8 kp_9 kp_decimal kp_divide kp_multiply kp_subtract kp_add kp_enter";
const KEY_ALIASES: &str = "0 1 2 3 4 5 6 7 8 9 pageup pagedown super ' , - . / ; = [ \\ ] `";
const FORMS: [&str; 3] = ["positive", "negative", "delta"];

/// A device's name, and then the names of its buttons, its axes and its sticks.
const DEVICES: [(&str, [&str; 3]); 7] = [
    ("mouse", ["left right middle back forward", "wheel", ""]),
    (
        "controller",
        [
            "a b x y left_bumper right_bumper back start guide left_thumb right_thumb \
             dpad_up dpad_down dpad_left dpad_right",
            "left_x left_y right_x right_y left_trigger right_trigger",
            "left_stick right_stick",
        ],
    ),
    ("pointer", ["primary secondary", "", ""]),
    ("touch", ["contact long_press two_finger_tap", "pinch rotate pan_x pan_y", "pan"]),
    ("pen", ["tip barrel_1 barrel_2 barrel_3", "", ""]),
    ("tablet", ["", "ring ring_2 strip strip_2", ""]),
    ("keyboard", [KEYS, "", ""]),
];
const KINDS: [Control; 3] = [Control::Button, Control::Axis, Control::Stick];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Key,
    Combination,
    Button,
    Axis,
    /// One direction of an axis.
    HalfAxis,
    /// How far an axis has moved.
    Motion,
    Stick,
}

impl Control {
    pub fn description(self) -> &'static str {
        match self {
            Control::Key => "a key",
            Control::Combination => "a key pressed while others are held",
            Control::Button => "a button",
            Control::Axis => "an axis",
            Control::HalfAxis => "one direction of an axis",
            Control::Motion => "the movement of an axis",
            Control::Stick => "a stick, with two axes",
        }
    }
}

/// The part of a spelling that the engine refuses.
pub struct Misspelling {
    pub part: Range<usize>,
    pub message: String,
    /// What could stand in its place.
    pub candidates: Vec<String>,
}

pub fn keys() -> impl Iterator<Item = &'static str> {
    KEYS.split_whitespace().chain(KEY_ALIASES.split_whitespace())
}

/// Every named control but the keys, as `device:name`.
pub fn device_controls() -> impl Iterator<Item = (String, Control)> {
    let devices = DEVICES.iter().filter(|(device, _)| *device != "keyboard");
    devices.flat_map(|(device, names)| named(names).map(move |(name, kind)| (format!("{device}:{name}"), kind)))
}

fn named(names: &[&'static str; 3]) -> impl Iterator<Item = (&'static str, Control)> {
    names.iter().zip(KINDS).flat_map(|(names, kind)| names.split_whitespace().map(move |name| (name, kind)))
}

/// A key's name, keys joined by `+`, or `device:name`.
pub fn read(text: &str) -> Result<Control, Misspelling> {
    let exact = |text: &str| if text.contains(':') { read_device_control(text) } else { read_keys(text) };
    exact(text).map_err(|misspelling| {
        let lower = text.to_lowercase();
        if exact(&lower).is_err() {
            return misspelling;
        }
        Misspelling {
            part: 0..text.len(),
            message: "Controls are written in lower case.".into(),
            candidates: vec![lower],
        }
    })
}

/// An item of `held`, where a key's name may be in either case.
pub(crate) fn read_held(text: &str) -> Result<Control, Misspelling> {
    if KEYS.split_whitespace().any(|key| key.eq_ignore_ascii_case(text)) { Ok(Control::Key) } else { read(text) }
}

fn read_keys(text: &str) -> Result<Control, Misspelling> {
    let is_combination = text.contains('+');
    let mut start = 0;
    for name in text.split('+') {
        if !keys().any(|key| key == name) {
            let others = device_controls().map(|(name, _)| name).filter(|_| !is_combination);
            let candidates = keys().map(String::from).chain(others).collect();
            return Err(if name.is_empty() {
                Misspelling { part: 0..text.len(), message: "A key's name is missing.".into(), candidates: Vec::new() }
            } else {
                Misspelling {
                    part: start..start + name.len(),
                    message: format!("No key is called `{name}`."),
                    candidates,
                }
            });
        }
        start += name.len() + 1;
    }
    Ok(if is_combination { Control::Combination } else { Control::Key })
}

fn read_device_control(text: &str) -> Result<Control, Misspelling> {
    let fault = |part, message, candidates: &mut dyn Iterator<Item = &'static str>| {
        Err(Misspelling { part, message, candidates: candidates.map(String::from).collect() })
    };
    let (device, rest) = text.split_once(':').unwrap_or((text, ""));
    let Some((_, names)) = DEVICES.iter().find(|(name, _)| *name == device) else {
        let message = if device.contains('+') {
            "Only keys are joined with `+`. Write `{ control = \"…\", held = [\"…\"] }`.".into()
        } else {
            format!("No device is called `{device}`.")
        };
        return fault(0..device.len(), message, &mut DEVICES.iter().map(|(name, _)| *name));
    };
    let (name, form) = rest.split_once('.').map_or((rest, None), |(name, form)| (name, Some(form)));
    let name_end = device.len() + 1 + name.len();
    let is_indexed = |word: &str| {
        let index = name.strip_prefix(word).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
        device != "pointer" && index.is_some_and(|index| index.trim().parse::<u64>().is_ok())
    };
    let control = match named(names).find(|(known, _)| *known == name) {
        Some((_, control)) => control,
        None if is_indexed("button") => Control::Button,
        None if is_indexed("axis") && device != "keyboard" => Control::Axis,
        None => {
            let message = format!("The {device} has no control called `{name}`.");
            return fault(device.len() + 1..name_end, message, &mut named(names).map(|(name, _)| name));
        }
    };
    match form {
        None => Ok(control),
        Some(_) if control != Control::Axis => {
            let message = format!("Only an axis takes a suffix, and `{name}` is {}.", control.description());
            fault(name_end..text.len(), message, &mut std::iter::empty())
        }
        Some("delta") => Ok(Control::Motion),
        Some(form) if FORMS.contains(&form) => Ok(Control::HalfAxis),
        Some(_) => {
            let message = "An axis takes one of the suffixes `.positive`, `.negative` and `.delta`.".into();
            fault(name_end + 1..text.len(), message, &mut FORMS.into_iter())
        }
    }
}
