// Command empty does nothing. It is the floor for the cost of one CLI call.
package main

func main() {}
