// Every process of a painting on one scrubber, tied to the distance curves.
import { show } from "../participation/clips.js";
import { Player } from "../participation/player.js";

const SPEED = 0.5;
const { frameRate, distances } = JSON.parse(document.querySelector("#start").textContent);
const [controls, plot] = [".transport", ".curves svg"].map((name) => document.querySelector(name));
const videos = [...document.querySelectorAll("#viewer video")];
const player = new Player(videos, controls, frameRate, { play: "Play", pause: "Pause", replay: "Replay" });
const last = Number(player.scrubber.max);

function moved() {
  const frame = Number(player.scrubber.value);
  controls.querySelector("output").textContent = `${Math.round((100 * frame) / last)}%`;
  for (const end of ["x1", "x2"]) plot?.querySelector("line").setAttribute(end, (100 * frame) / last);
  videos.forEach((video, i) => {
    const sample = Math.floor((frame * distances[i].length) / (last + 1));
    video.parentElement.querySelector("output").textContent = distances[i][sample]?.toFixed(3) ?? "";
  });
}

try {
  // Whole files, so that no video stalls behind the others.
  await Promise.all(videos.map(async (video) => show(video, await (await fetch(video.dataset.source)).blob())));
  for (const video of videos) video.defaultPlaybackRate = video.playbackRate = SPEED;
  for (const control of [player.button, ...player.seekers]) control.disabled = false;
  player.addEventListener("moved", moved);
  player.showFrame(last / 2);
  for (const name of ["pointerdown", "pointermove"]) {
    plot?.addEventListener(name, (event) => {
      const { left, width } = plot.getBoundingClientRect();
      if (event.buttons) player.showFrame(Math.round((last * (event.clientX - left)) / width));
    });
  }
} catch {
  controls.replaceChildren("The videos could not be loaded. Reload to try again.");
}
