/* For scripts/build-static. With `panic = "abort"` only a backtrace would read the unwinding tables. */
SECTIONS { /DISCARD/ : { *(.eh_frame) *(.eh_frame_hdr) } } INSERT AFTER .text;
