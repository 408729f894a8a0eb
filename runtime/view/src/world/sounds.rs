//! Sounds and music, as nodes of the scene, so that Fyrox mixes them with those of prefabs.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;

use fyrox::core::pool::Handle;
use fyrox::graph::SceneGraph;
use fyrox::scene::base::BaseBuilder;
use fyrox::scene::graph::Graph;
use fyrox::scene::sound::{Sound as Voice, SoundBufferResource, SoundBuilder, Status};
use kumpu_frame::Sound;
use kumpu_pack::Hash;

use crate::cache::Cache;
use crate::convert;
use crate::problems::{Problems, guarded};

/// A new sound past this many takes the place of the oldest.
const MOST_VOICES: usize = 32;
/// In seconds. Music is decoded in the background, and a sound within the frame that starts it.
const LONGEST_SOUND: u32 = 30;
const LONGEST_MUSIC: u32 = 360;
/// A sound is at full volume up to this many metres away. A camera is seldom close to the play.
const EARSHOT: f32 = 15.0;

type Decoded = Result<SoundBufferResource, String>;

struct Music {
    file: Hash,
    decoding: Option<JoinHandle<Decoded>>,
    voice: Handle<Voice>,
}

pub struct Sounds {
    decoded: Cache<Hash, Decoded>,
    /// With the seconds that each has left. Without a sound card, Fyrox never sees one end.
    voices: VecDeque<(Handle<Voice>, f32)>,
    music: Option<Music>,
}

impl Default for Sounds {
    fn default() -> Self {
        Self { decoded: Cache::new(16 << 20), voices: VecDeque::new(), music: None }
    }
}

impl Sounds {
    pub fn is_loading(&self) -> bool {
        self.music.as_ref().is_some_and(|music| music.decoding.is_some())
    }

    pub fn play(&mut self, graph: &mut Graph, sounds: &[Sound], problems: &mut Problems, dt: f32) {
        self.voices.iter_mut().for_each(|(_, left)| *left -= dt);
        for sound in sounds.iter().take(MOST_VOICES) {
            if let Some(buffer) = problems.check(&sound.files, &sound.path, self.load(sound)) {
                // The mixer works a little ahead of us, or behind.
                let seconds = buffer.data_ref().duration().as_secs_f32() / pitch(sound) + 0.5;
                self.voices.push_back((start(graph, sound, buffer, false), seconds));
            }
        }
        let mut spare =
            self.voices.iter().filter(|(_, left)| *left > 0.0).count().saturating_sub(MOST_VOICES);
        self.voices.retain(|&(voice, left)| {
            let goes_on = left > 0.0 && spare == 0;
            if !goes_on {
                spare -= usize::from(left > 0.0);
                graph.remove_node(voice);
            }
            goes_on
        });
        // Sounds are far apart in frames, so their age is counted in the frames that start one.
        if !sounds.is_empty() {
            self.decoded.sweep();
        }
    }

    pub fn play_music(
        &mut self,
        graph: &mut Graph,
        wanted: Option<&Sound>,
        problems: &mut Problems,
    ) {
        let file =
            wanted.and_then(|it| problems.check(&it.files, &it.path, it.files.need(&it.path)));
        // One decoding at a time, however fast a script changes its mind.
        let is_free = |music: &Music| music.decoding.as_ref().is_none_or(JoinHandle::is_finished);
        if let Some(old) =
            self.music.take_if(|old| is_free(old) && Some(old.file) != file.map(|file| file.hash))
            && old.voice.is_some()
        {
            graph.remove_node(old.voice);
        }
        let Some((wanted, file)) = wanted.zip(file) else {
            return;
        };
        let music = self.music.get_or_insert_with(|| {
            let bytes = file.bytes.clone();
            let decoding = std::thread::spawn(move || decode(bytes, LONGEST_MUSIC));
            Music { file: file.hash, decoding: Some(decoding), voice: Handle::NONE }
        });
        if music.file == file.hash
            && let Some(decoding) = music.decoding.take_if(|decoding| decoding.is_finished())
            && let Ok(decoded) = decoding.join()
            && let Some(buffer) = problems.check(&wanted.files, &wanted.path, decoded)
        {
            music.voice = start(graph, wanted, buffer, true);
        }
        if let Ok(voice) = graph.try_get_mut(music.voice) {
            tune(voice, wanted);
        }
    }

    fn load(&mut self, sound: &Sound) -> Decoded {
        let file = sound.files.need(&sound.path)?;
        self.decoded.get(&file.hash).unwrap_or_else(|| {
            if self.decoded.is_full() {
                return Err("too many long sounds start at once. Make them shorter.".into());
            }
            let decoded = decode(file.bytes.clone(), LONGEST_SOUND);
            let weight = decoded.as_ref().map_or(0, |buffer| buffer.data_ref().samples().len());
            self.decoded.insert(file.hash, decoded, weight)
        })
    }
}

fn decode(bytes: Arc<[u8]>, longest_seconds: u32) -> Decoded {
    guarded(|| kumpu_scene::decode_sound(bytes, longest_seconds))
        .map(SoundBufferResource::new_embedded)
}

fn pitch(sound: &Sound) -> f32 {
    if sound.pitch.is_nan() { 1.0 } else { sound.pitch.clamp(0.1, 10.0) }
}

fn start(
    graph: &mut Graph,
    sound: &Sound,
    buffer: SoundBufferResource,
    looping: bool,
) -> Handle<Voice> {
    let voice = SoundBuilder::new(BaseBuilder::new())
        .with_buffer(Some(buffer))
        .with_looping(looping)
        .with_radius(EARSHOT)
        .with_status(Status::Playing)
        .build(graph);
    tune(&mut graph[voice], sound);
    voice
}

fn tune(voice: &mut Voice, sound: &Sound) {
    // A stranger's game does not get to be deafening.
    voice.set_gain(if sound.volume > 0.0 { sound.volume.min(2.0) } else { 0.0 });
    voice.set_pitch(pitch(sound).into());
    voice.set_spatial_blend(if sound.position.is_some() { 1.0 } else { 0.0 });
    voice.local_transform_mut().set_position(convert::vector(sound.position.unwrap_or_default()));
}
