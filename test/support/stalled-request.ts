import { connect } from 'node:net';

/** Sends the start of a request and no more. `answer` is all that the server said before it closed the connection. */
export function stalledRequest(port, ...parts) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  let said = '';
  socket.on('data', (chunk) => {
    said += chunk;
  });
  return {
    socket,
    sent: Promise.all(parts.map((part) => new Promise((resolve) => socket.write(part, resolve)))),
    answer: new Promise((resolve) => socket.on('close', () => resolve(said))),
  };
}

export const headOfPost = (length) => `POST / HTTP/1.1\r\nhost: function\r\ncontent-length: ${length}\r\n\r\n`;
