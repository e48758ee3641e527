package main

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"math/big"
	"testing"
)

func TestNegativeSerialNumbersAreRead(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{SerialNumber: big.NewInt(0x7f123456)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	cert, err := x509.ParseCertificate(bytes.Replace(der, []byte("\x7f\x12\x34\x56"), []byte("\x80\x12\x34\x56"), 1))
	if err != nil || cert.SerialNumber.Sign() >= 0 {
		t.Errorf("the certificate is not read with a negative serial number: %v", err)
	}
}
