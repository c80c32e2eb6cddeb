// Sends files with their folders, and shows how far they are.
const form = document.querySelector("#upload");
const [drop, meter, warning, button] = [".drop", ".meter", ".warning", "button"].map((name) => form.querySelector(name));
let chosen = [];

for (const input of form.querySelectorAll("[type=file]")) {
  input.addEventListener("change", () => choose([...input.files].map((file) => [file.webkitRelativePath || file.name, file])));
}
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  choose((await Promise.all(entries.map(filesUnder))).flat());
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!chosen.length) return warn("Choose a zip, a folder or some files first.");
  if (bytes() > form.dataset.gigabytes * 2 ** 30) return warn(`That is more than ${form.dataset.gigabytes} GB. Send it in parts.`);
  if (chosen.length > form.dataset.files) return warn(`That is more than ${form.dataset.files} files. Zip them first.`);
  send();
});

async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...then) => entry.file(...then))]];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...then) => reader.readEntries(...then))).length; ) found.push(...batch);
  return (await Promise.all(found.map(filesUnder))).flat();
}

function choose(files) {
  chosen = files.filter(([path]) => !/(^|\/)\./.test(path));
  const what = chosen.length === 1 ? chosen[0][0] : `${chosen.length} files`;
  drop.querySelector("#chosen").textContent = `${what}, ${megabytes(bytes())}`;
  form.querySelector("#loose").hidden = !chosen.some(([path]) => /^[^/]+\.(mp4|m4v|mov|webm|mkv|avi|gif|apng)$/i.test(path));
  warning.hidden = true;
}

function send() {
  const data = new FormData(form);
  data.delete("files");
  for (const [path, file] of chosen) data.append(`path:${encodeURIComponent(path)}`, file, "file");
  const [request, began, stay] = [new XMLHttpRequest(), Date.now(), (event) => event.preventDefault()];
  request.upload.onprogress = ({ loaded, total }) => {
    const seconds = Math.ceil(((Date.now() - began) * (total - loaded)) / loaded / 1000);
    meter.querySelector("progress").value = loaded / total;
    meter.querySelector("span").textContent =
      loaded < total ? `${megabytes(loaded)} of ${megabytes(total)}, ${seconds} s left` : "Storing…";
  };
  request.onloadend = () => {
    removeEventListener("beforeunload", stay);
    if (request.status === 200) return location.assign(request.responseURL);
    [button.disabled, meter.hidden] = [false, true];
    const plain = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
    warn(plain ? request.responseText : `The upload failed (${request.status || "no connection"}). Nothing was imported. Try again.`);
  };
  addEventListener("beforeunload", stay);
  [button.disabled, meter.hidden, warning.hidden] = [true, false, true];
  request.open("POST", location.pathname);
  request.setRequestHeader("X-Upload", "1");
  request.send(data);
}

function bytes() {
  return chosen.reduce((sum, [, file]) => sum + file.size, 0);
}

function megabytes(count) {
  return `${(count / 2 ** 20).toFixed(1)} MB`;
}

function warn(text) {
  [warning.textContent, warning.hidden] = [text, false];
}
