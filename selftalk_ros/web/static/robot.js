// Requests to the robot. None waits for ever.

const PATIENCE = 5000; // milliseconds
let connection = new AbortController();

export class Unreachable extends Error {}

const json = (response) => response.json();

async function request(path, options, read) {
  let response, body;
  try {
    response = await fetch(path, options);
    body = await (response.ok ? read(response) : response.text());
  } catch {
    throw new Unreachable("The robot cannot be reached.");
  }
  if (!response.ok) throw new Error(body);
  return body;
}

export const get = (path, read = json) =>
  request(path, { signal: AbortSignal.timeout(PATIENCE) }, read);

/** A reply may take long. The server limits that, unless it has frozen: see `hangUp`. */
export function post(path, fields) {
  const headers = { "Content-Type": "application/json" };
  const { signal } = connection;
  return request(path, { method: "POST", headers, body: JSON.stringify(fields), signal }, json);
}

/** Fails the posts that wait. */
export function hangUp() {
  connection.abort();
  connection = new AbortController();
}
