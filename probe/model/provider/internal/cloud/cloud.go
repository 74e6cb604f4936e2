// Package cloud signs in to AWS, Google Cloud and Azure with their makers' own packages, which look for
// credentials wherever the makers' tools do. Nothing is looked for until the first request.
package cloud

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/aws/aws-sdk-go-v2/aws"
	sigv4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

// SignIn authorises a request that is otherwise ready. It returns the secret that the request now carries, if any.
type SignIn func(request *http.Request, body []byte) (secret string, err error)

// patience bounds the wait for a token where the maker's package takes no context.
const patience = time.Minute

var awsRegion = regexp.MustCompile(`\.([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?(?:amazonaws\.com|api\.aws)`)

// AWS signs for Bedrock, in the region that the request's host names, or else in that of the user's settings.
func AWS() SignIn {
	signer := sigv4.NewSigner()
	load := sync.OnceValues(func() (aws.Config, error) { return config.LoadDefaultConfig(context.Background()) })
	return func(request *http.Request, body []byte) (string, error) {
		settings, err := load()
		if err != nil {
			return "", err
		}
		if named := awsRegion.FindStringSubmatch(request.URL.Host); named != nil {
			settings.Region = named[1]
		}
		if settings.Region == "" {
			return "", errors.New("no region is set: set AWS_REGION")
		}
		credentials, err := settings.Credentials.Retrieve(request.Context())
		if err != nil {
			return "", err
		}
		sum := sha256.Sum256(body)
		return credentials.SessionToken, signer.SignHTTP(request.Context(), credentials, request, hex.EncodeToString(sum[:]), "bedrock", settings.Region, time.Now())
	}
}

// Google uses the application default credentials.
func Google() SignIn {
	load := sync.OnceValues(func() (oauth2.TokenSource, error) {
		ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: patience})
		return google.DefaultTokenSource(ctx, "https://www.googleapis.com/auth/cloud-platform")
	})
	return func(request *http.Request, _ []byte) (string, error) {
		source, err := load()
		if err != nil {
			return "", err
		}
		token, err := source.Token()
		if err != nil {
			return "", err
		}
		token.SetAuthHeader(request)
		return token.AccessToken, nil
	}
}

// Entra keeps its token until that is nearly spent, since each may cost a run of the Azure CLI.
func Entra() SignIn {
	const margin = 2 * time.Minute
	load := sync.OnceValues(func() (*azidentity.DefaultAzureCredential, error) { return azidentity.NewDefaultAzureCredential(nil) })
	var renewing sync.Mutex
	var token azcore.AccessToken
	return func(request *http.Request, _ []byte) (string, error) {
		renewing.Lock()
		defer renewing.Unlock()
		credential, err := load()
		if err == nil && time.Now().After(cmp.Or(token.RefreshOn, token.ExpiresOn.Add(-margin))) {
			token, err = credential.GetToken(request.Context(), policy.TokenRequestOptions{Scopes: []string{"https://cognitiveservices.azure.com/.default"}})
		}
		request.Header.Set("Authorization", "Bearer "+token.Token)
		return token.Token, err
	}
}
