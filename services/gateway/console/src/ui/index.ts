export { Badge, type Tone } from './badge.js';
export { Button, CopyButton } from './button.js';
export { Code, JsonView } from './code.js';
export { Dialog } from './dialog.js';
export { Field, Segments } from './field.js';
export { Card, Facts, Page, Stat, Table, Tabs } from './layout.js';
export { Empty, ErrorNote, Loaded, Loading, Note } from './states.js';
export { Time } from './time.js';
export { useParameters } from './use-parameters.js';
