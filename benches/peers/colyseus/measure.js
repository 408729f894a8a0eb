// Measures the bytes that Colyseus's patches take for a trace, which `../run` describes.
import { readFileSync } from "node:fs";
import { Decoder, Encoder, schema, t } from "@colyseus/schema";

const FIELDS = ["x", "y", "z", "qx", "qy", "qz", "qw"];
const POSITION_FIELDS = 3;

function readTrace(path) {
  const file = readFileSync(path);
  if (file.length < 8) throw new Error(`${path}: this is not a trace`);
  const [bodies, snapshots] = [file.readUInt32LE(0), file.readUInt32LE(4)];
  if (file.length !== 8 + 4 * FIELDS.length * bodies * snapshots) {
    throw new Error(`${path}: its size does not fit the counts that it starts with`);
  }
  if (bodies === 0 || snapshots < 2) {
    throw new Error(`${path}: a trace needs a body and two snapshots`);
  }
  const at = (snapshot, body, field) =>
    file.readFloatLE(8 + 4 * (FIELDS.length * (snapshot * bodies + body) + field));
  return { bodies, snapshots, at };
}

// The fields worth declaring, and the range that they are quantised over. The axes share one,
// as a world's bounds would: a range for each would spend all 16 bits on a flat scene's jitter.
function survey({ bodies, snapshots, at }) {
  let reach = 1;
  let turns = false;
  for (let snapshot = 0; snapshot < snapshots; snapshot++) {
    for (let body = 0; body < bodies; body++) {
      for (let field = 0; field < FIELDS.length; field++) {
        const value = at(snapshot, body, field);
        if (field < POSITION_FIELDS) reach = Math.max(reach, Math.abs(value));
        else turns ||= value !== at(0, body, field);
      }
    }
  }
  return FIELDS.slice(0, turns ? FIELDS.length : POSITION_FIELDS).map((name, field) => ({
    name,
    max: field < POSITION_FIELDS ? reach : 1,
  }));
}

function bytesPerBody(trace, fields, typeOf) {
  const Body = schema(Object.fromEntries(fields.map(({ name, max }) => [name, typeOf(max)])));
  const State = schema({ bodies: t.array(Body) });
  const [host, guest] = [new State(), new State()];
  for (let body = 0; body < trace.bodies; body++) host.bodies.push(new Body());
  Encoder.BUFFER_SIZE = 1024 + 64 * trace.bodies;
  const [encoder, decoder] = [new Encoder(host), new Decoder(guest)];

  let bytes = 0;
  for (let snapshot = 0; snapshot < trace.snapshots; snapshot++) {
    host.bodies.forEach((body, index) => {
      fields.forEach(({ name }, field) => (body[name] = trace.at(snapshot, index, field)));
    });
    const patch = encoder.encode();
    // The first patch creates the bodies.
    if (snapshot > 0) bytes += patch.length;
    decoder.decode(patch);
    encoder.discardChanges();
  }
  if (JSON.stringify(guest) !== JSON.stringify(host)) {
    throw new Error("the guest did not end with the host's state, so the size is void");
  }
  return Number((bytes / (trace.bodies * (trace.snapshots - 1))).toFixed(3));
}

try {
  const trace = readTrace(process.argv[2]);
  const fields = survey(trace);
  const float32 = bytesPerBody(trace, fields, () => t.float32());
  const quantised = bytesPerBody(trace, fields, (max) => t.quantized({ min: -max, max, bits: 16 }));
  console.log(JSON.stringify({ float32, quantised }));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
