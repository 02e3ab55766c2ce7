# Listens on loopback ports inside a sandbox, and carries every connection over standard input and output.
# A frame is a kind (Ready, Open, Data or End), a connection's number, a length and that many bytes.
use strict;
use Errno qw(EAGAIN);
use IO::Select;
use IO::Socket::INET;

$SIG{PIPE} = 'IGNORE';
$| = 1;
binmode $_ for \*STDIN, \*STDOUT;

my (%connections, $last_id);
my $from_host = '';

sub tell_host { print pack('a N N/a*', @_) }

sub hear_host {
    sysread(STDIN, $from_host, 65536, length $from_host) or exit;
    while (length $from_host >= 9) {
        my ($kind, $id, $size) = unpack('a N N', $from_host);
        last if length $from_host < 9 + $size;
        my $frame = substr($from_host, 0, 9 + $size, '');
        my $connection = $connections{$id} or next;
        $connection->{unsent} .= substr($frame, 9);
        $connection->{host_ended} = 1 if $kind eq 'E';
    }
}

sub accept_on {
    my ($listener) = @_;
    my $socket = $listener->accept or return;
    $socket->blocking(0);
    setsockopt($socket, Socket::IPPROTO_TCP, Socket::TCP_NODELAY, 1);
    $connections{ ++$last_id } = { socket => $socket, unsent => '' };
    tell_host('O', $last_id, pack('n', $listener->sockport));
}

sub serve {
    my ($id) = @_;
    my $connection = $connections{$id};
    my $socket = $connection->{socket};
    unless ($connection->{client_ended}) {
        my $size = sysread($socket, my $bytes, 65536);
        if ($size) { tell_host('D', $id, $bytes) }
        elsif (defined $size or $! != EAGAIN) { $connection->{client_ended} = 1; tell_host('E', $id, '') }
    }
    if (length $connection->{unsent}) {
        my $size = syswrite($socket, $connection->{unsent});
        $size //= $! == EAGAIN ? 0 : length $connection->{unsent};
        substr($connection->{unsent}, 0, $size, '');
    }
    return if length $connection->{unsent} or not $connection->{host_ended};
    shutdown($socket, 1);
    delete $connections{$id} if $connection->{client_ended};
}

my @listeners = map {
    IO::Socket::INET->new(LocalAddr => "127.0.0.1:$_", Listen => 128, ReuseAddr => 1) or die "port $_: $!\n"
} @ARGV;
tell_host('R', 0, '');

while (1) {
    my @open = values %connections;
    my $reading = IO::Select->new(\*STDIN, @listeners, map { $_->{socket} } grep { !$_->{client_ended} } @open);
    my $writing = IO::Select->new(map { $_->{socket} } grep { length $_->{unsent} } @open);
    my ($readable) = IO::Select->select($reading, $writing, undef) or next;
    my %ready = map { fileno($_) => 1 } @$readable;
    hear_host() if $ready{0};
    accept_on($_) for grep { $ready{ fileno $_ } } @listeners;
    serve($_) for keys %connections;
}
