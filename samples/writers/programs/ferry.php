<?php
// Two fibers take turns with the main program. Each function sleeps for a known time.
declare(strict_types=1);

function row(): void { usleep(30000); }
function dock(): void { usleep(10000); }
function bail(): void { usleep(50000); }
function rest(): void { Fiber::suspend(); }
function cross(): void { row(); rest(); dock(); }
function drift(): void { row(); rest(); dock(); }
function launch(Fiber $boat): void { $boat->start(); }

$ferry = new Fiber('cross');
$raft = new Fiber('drift');
launch($ferry);
launch($raft);
bail();
$ferry->resume();
bail();
