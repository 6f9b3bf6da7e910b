# The first process in a container that has a way out. Perl, since nearly every image has it.
# It carries connections to its ports over its own input and output, which reach the host even
# from a virtual machine. A frame is a connection's number, a kind, a length and that many bytes.
# Usage: DOORS COMMAND..., with DOORS a list of ADDRESS:PORT.
use strict;
use POSIX ();
use Socket qw(:all);

my ($OPEN, $DATA, $END) = (0, 1, 2);
my $BACKLOG = 1 << 20;
my (%doors, %peers, $input, $output, $serial);
($input, $output) = ('', '');

for my $door (split ' ', shift) {
    my ($host, $port) = $door =~ /^(.*):(\d+)$/;
    my (undef, $found) = getaddrinfo($host, $port, {flags => AI_NUMERICHOST});
    socket(my $listener, $found->{family}, SOCK_STREAM, 0) or next;
    bind($listener, $found->{addr}) && listen($listener, SOMAXCONN) or next;
    $doors{$door} = $listener;
}

my $command = fork;
if (!$command) {
    open STDIN, '<', '/dev/null';
    open STDOUT, '>&', STDERR;
    exec { $ARGV[0] } @ARGV;
    print STDERR "$ARGV[0]: command not found\n";
    POSIX::_exit(127);
}
$SIG{PIPE} = 'IGNORE';
fcntl STDOUT, POSIX::F_SETFL, POSIX::O_NONBLOCK;

sub tell_host { $output .= pack 'N C N/a*', @_ }

sub take_frames {
    while (length $input >= 9 && length $input >= 9 + unpack 'x5 N', $input) {
        my ($number, $kind, $data) = unpack 'N C N/a*', $input;
        substr($input, 0, 9 + length $data) = '';
        my $peer = $peers{$number} or next;
        $peer->{unsent} .= $data;
        $peer->{host_ended} = 1 if $kind == $END;
    }
}

while (1) {
    while ((my $pid = waitpid -1, POSIX::WNOHANG) > 0) {
        exit($? & 127 ? 128 + ($? & 127) : $? >> 8) if $pid == $command;
    }
    my ($readable, $writable, $unsent) = ('', '', 0);
    for my $peer (values %peers) {
        $unsent += length $peer->{unsent};
        vec($readable, fileno $peer->{socket}, 1) = !$peer->{ended} && length $output < $BACKLOG;
        vec($writable, fileno $peer->{socket}, 1) = length $peer->{unsent} > 0;
    }
    vec($readable, fileno $_, 1) = 1 for values %doors;
    vec($readable, 0, 1) = $unsent < 256 * $BACKLOG;
    vec($writable, 1, 1) = length $output > 0;
    select($readable, $writable, undef, 0.02) > 0 or next;

    if (vec $readable, 0, 1) {
        sysread STDIN, $input, 1 << 16, length $input or exit 137;
        take_frames;
    }
    substr($output, 0, syswrite(STDOUT, $output) // 0) = '' if vec $writable, 1, 1;
    for my $number (keys %peers) {
        my $peer = $peers{$number};
        my $socket = $peer->{socket};
        if (vec $readable, fileno $socket, 1) {
            $peer->{ended} = !sysread $socket, my $data, 1 << 16;
            tell_host $number, $peer->{ended} ? ($END, '') : ($DATA, $data);
        }
        if (vec $writable, fileno $socket, 1) {
            my $sent = send $socket, $peer->{unsent}, MSG_DONTWAIT;
            substr($peer->{unsent}, 0, $sent // ($! == POSIX::EAGAIN ? 0 : length $peer->{unsent})) = '';
        }
        next if !$peer->{host_ended} || length $peer->{unsent};
        shutdown $socket, SHUT_WR;
        delete $peers{$number} if $peer->{ended};
    }
    for my $door (grep { vec $readable, fileno $doors{$_}, 1 } keys %doors) {
        accept my $socket, $doors{$door} or next;
        $peers{++$serial} = {socket => $socket, unsent => ''};
        tell_host $serial, $OPEN, $door;
    }
}
