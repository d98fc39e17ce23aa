call(assert);
// -----
mute
// -----
template 1
// -----
use x
let 5;
