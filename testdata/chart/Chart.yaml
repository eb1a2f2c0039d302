apiVersion: v2
name: stand-in
description: Holds whatever manifest it is given, beside objects and hooks of its own
version: 0.1.0
