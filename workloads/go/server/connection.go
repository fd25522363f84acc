package server

import (
	"errors"
	"io"
	"net"
)

// Joins a client to its handler. Two unbuffered channels carry the heap objects themselves; a
// socket carries their bytes. Either way a request and a response are each made in the heap once.
type connection struct {
	requests  chan *request
	responses chan *record

	clientEnd, serverEnd *socket
}

// A socket has buffers of its own, since a buffer that is passed to the net package escapes to the
// heap.
type socket struct {
	*net.TCPConn
	request request
	reply   reply
}

// Over TCP if there is a listener.
func connect(listener *net.TCPListener) (*connection, error) {
	if listener == nil {
		return &connection{requests: make(chan *request), responses: make(chan *record)}, nil
	}
	client, err := net.DialTCP("tcp4", nil, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return nil, err
	}
	for {
		server, err := listener.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if server.RemoteAddr().String() != client.LocalAddr().String() {
			server.Close() // Another program has connected.
			continue
		}
		// Go turns keep-alives on, and the C++ sockets have none.
		if client.SetKeepAlive(false) != nil || server.SetKeepAlive(false) != nil {
			return nil, errors.New("cannot turn off a socket's keep-alives")
		}
		return &connection{clientEnd: &socket{TCPConn: client}, serverEnd: &socket{TCPConn: server}}, nil
	}
}

// Called by the client.
func (c *connection) call(asked request, answer *reply) error {
	end := c.clientEnd
	if end == nil {
		c.requests <- newRequest(asked)
		(<-c.responses).flatten(answer)
		return nil
	}
	end.request = asked
	if _, err := end.Write(bytesOf(&end.request)); err != nil {
		return err
	}
	_, err := io.ReadFull(end.TCPConn, bytesOf(&end.reply))
	*answer = end.reply
	return err
}

// Called by the handler.
func (c *connection) receive() (*request, error) {
	end := c.serverEnd
	if end == nil {
		return <-c.requests, nil
	}
	_, err := io.ReadFull(end.TCPConn, bytesOf(&end.request))
	return newRequest(end.request), err
}

func (c *connection) respond(response *record) error {
	end := c.serverEnd
	if end == nil {
		c.responses <- response
		return nil
	}
	response.flatten(&end.reply)
	_, err := end.Write(bytesOf(&end.reply))
	return err
}

// Closes the handler's end first. The end that closes first keeps its port for a minute. The
// handlers share one port, whereas the clients of a few runs would use up every port.
func (c *connection) hangUp() {
	if c.serverEnd != nil {
		c.serverEnd.Close()
		c.clientEnd.Close()
	}
}

func newRequest(value request) *request { return &value }
