// Plays videos as one, under one set of controls. Sends "viewed" when all have been played from start to end.

// A video that gets ahead is slowed until the other has caught up. Only a wide gap is worth the stall of a seek.
const SLOW_BEYOND_SECONDS = 0.015;
const SEEK_BEYOND_SECONDS = 0.25;
const SLOW = 0.25;
// A sleeping phone or a browser's own controls can jump ahead, which leaves a gap in what was played.
// That is "skipped", and the next end counts whatever happens, so that no device traps its owner.
const LEAST_PLAYED = 0.9;

export class Player extends EventTarget {
  constructor(videos, controls, frameRate, text) {
    super();
    Object.assign(this, { videos, frameRate, text, lead: videos[0] });
    this.button = controls.querySelector("#play");
    this.scrubber = controls.querySelector("input");
    this.seekers = [this.scrubber, ...controls.querySelectorAll("[data-step]")];
    this.button.addEventListener("click", () => (this.playing ? this.pause() : this.play()));
    this.scrubber.addEventListener("input", () => this.showFrame(Number(this.scrubber.value)));
    for (const step of this.seekers.slice(1)) {
      step.addEventListener("click", () => this.showFrame(Number(this.scrubber.value) + Number(step.dataset.step)));
    }
    for (const video of videos) {
      video.addEventListener("ended", () => this.#ended());
      // The system may pause one, for a phone call.
      video.addEventListener("pause", () => this.playing && video.paused && !video.ended && this.pause());
    }
    document.addEventListener("visibilitychange", () => document.hidden && this.pause());
    this.reset();
  }

  reset() {
    this.pause();
    this.scrubber.value = 0;
    this.skipped = false;
    for (const control of [this.button, ...this.seekers]) control.disabled = true;
    this.button.textContent = this.text.play;
  }

  ready() {
    this.button.disabled = false;
    if (!document.hidden && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
  }

  async play() {
    if (this.#atEnd()) this.#seek(0);
    const run = (this.playing = {});
    this.#update();
    try {
      await Promise.all(this.videos.map((video) => video.play()));
      this.#follow(run);
    } catch {
      // A phone that saves power plays only after a tap, and the button is there for that.
      if (this.playing === run) this.pause();
    }
  }

  pause() {
    const was = this.playing;
    this.playing = null;
    for (const video of this.videos) video.pause();
    if (was && this.videos.length > 1 && !this.#atEnd()) this.#seek(Math.min(...this.#times()));
    this.#update();
  }

  showFrame(frame) {
    this.pause();
    this.#seek((Math.max(0, Math.min(frame, Number(this.scrubber.max))) + 0.5) / this.frameRate);
    this.#update();
  }

  #follow(run) {
    if (this.playing !== run) return;
    const times = this.#times();
    const hindmost = Math.min(...times);
    if (this.videos.every((video) => !video.seeking && !video.ended)) {
      if (Math.max(...times) - hindmost > SEEK_BEYOND_SECONDS) this.#seek(hindmost);
      this.videos.forEach((video, i) => {
        const rate = times[i] - hindmost > SLOW_BEYOND_SECONDS ? SLOW : video.defaultPlaybackRate;
        if (video.playbackRate !== rate) video.playbackRate = rate;
      });
    }
    this.#update();
    requestAnimationFrame(() => this.#follow(run));
  }

  #ended() {
    if (!this.playing || !this.videos.every((video) => video.ended)) return;
    this.pause();
    const whole = this.videos.every((video) => played(video) >= LEAST_PLAYED * video.duration - 0.1);
    if (!whole && !this.skipped) {
      this.skipped = true;
      return void this.dispatchEvent(new Event("skipped"));
    }
    for (const control of this.seekers) control.disabled = false;
    this.dispatchEvent(new Event("viewed"));
  }

  #times() {
    return this.videos.map((video) => video.currentTime);
  }

  #atEnd() {
    return this.videos.some((video) => video.ended) || (!this.scrubber.disabled && this.scrubber.value === this.scrubber.max);
  }

  #seek(seconds) {
    for (const video of this.videos) video.currentTime = seconds;
  }

  #update() {
    this.scrubber.value = Math.floor(this.lead.currentTime * this.frameRate);
    const label = this.playing ? this.text.pause : this.#atEnd() ? this.text.replay : this.text.play;
    if (this.button.textContent !== label) this.button.textContent = label;
    this.dispatchEvent(new Event("moved"));
  }
}

function played({ played }) {
  return Array.from({ length: played.length }, (_, i) => played.end(i) - played.start(i)).reduce((a, b) => a + b, 0);
}
